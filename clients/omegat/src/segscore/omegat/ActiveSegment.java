package segscore.omegat;

import java.util.Collections;
import java.util.List;
import java.util.Objects;
import javax.swing.SwingUtilities;
import javax.swing.Timer;
import org.omegat.core.Core;
import org.omegat.core.data.SourceTextEntry;

/** Updates the pane and the underlines for the segment being edited. Runs on the UI thread. */
final class ActiveSegment {
    private static final int DEBOUNCE_MILLISECONDS = 100;
    private static final int REFINEMENT_DELAY_MILLISECONDS = 600;
    private static final int SLOW_RESPONSE_MILLISECONDS = 1_500;

    private final ResultCache cache;
    private final HighlightMarker marker;
    private final ScorePane pane;
    private final RetryingWorker worker = new RetryingWorker();
    /** Separate from `worker`, so that a keystroke's score never waits for the slower model. */
    private final RetryingWorker refinementWorker = new RetryingWorker();
    private final Timer slowResponseTimer =
            new Timer(SLOW_RESPONSE_MILLISECONDS, event -> setErrorMessage("The daemon is slow to answer."));
    private Segment requestedSegment;
    /** The `json` of the segment that `refinementWorker` is scoring, or null. */
    private String refiningJson;
    private String errorMessage;
    private SourceTextEntry entry;
    private Segment lastScored;

    ActiveSegment(ResultCache cache, HighlightMarker marker, ScorePane pane) {
        this.cache = cache;
        this.marker = marker;
        this.pane = pane;
        slowResponseTimer.setRepeats(false);
    }

    void reset() {
        worker.stop();
        scheduleRefinement(null);
        requestedSegment = null;
        errorMessage = null;
        refresh();
    }

    void refresh() {
        SourceTextEntry current = Core.getProject().isProjectLoaded() ? Core.getEditor().getCurrentEntry() : null;
        if (current != entry) {
            entry = current;
            lastScored = null;
        }
        Segment segment = readTypedSegment();
        Result result = cache.getResult(segment);
        List<Highlight> highlights = Collections.emptyList();
        if (segment == null) {
            pane.showNotice(entry == null ? "" : "Not translated yet.", null, highlights);
        } else if (result != null) {
            lastScored = segment;
            highlights = result.highlights;
            pane.showResult(segment, result, cache.getSettings().threshold);
        } else {
            highlights = remapLastHighlights(segment);
            pane.showNotice(errorMessage == null ? "Scoring…" : "No score. " + errorMessage, segment, highlights);
            requestScore(segment);
        }
        scheduleRefinement(result != null && result.isProvisional ? segment : null);
        marker.setActive(segment, highlights);
    }

    private Segment readTypedSegment() {
        String target = entry == null ? null : Core.getEditor().getCurrentTranslation();
        // OmegaT can fill an untranslated segment with its source.
        if (target == null || (target.equals(entry.getSrcText())
                && !Core.getProject().getTranslationInfo(entry).isTranslated())) {
            return null;
        }
        return Segment.of(entry.getSrcText(), target);
    }

    /** Untouched words keep their underlines between keystrokes, to avoid flicker. */
    private List<Highlight> remapLastHighlights(Segment segment) {
        Result last = cache.getResult(lastScored);
        if (last == null || errorMessage != null) {
            return Collections.emptyList();
        }
        return Highlight.remapAfterEdit(last.highlights, lastScored.target.codePoints, segment.target.codePoints);
    }

    private void requestScore(Segment segment) {
        if (requestedSegment != null && requestedSegment.json.equals(segment.json)) {
            return;
        }
        requestedSegment = segment;
        worker.start(() -> {
            Thread.sleep(DEBOUNCE_MILLISECONDS);
            SwingUtilities.invokeLater(slowResponseTimer::restart);
            try {
                cache.fetchMissing(Collections.singletonList(segment), true);
            } catch (PluginException error) {
                SwingUtilities.invokeLater(() -> setErrorMessage(error.getMessage()));
                throw error;
            }
            SwingUtilities.invokeLater(() -> {
                requestedSegment = requestedSegment == segment ? null : requestedSegment;
                setErrorMessage(null);
            });
        });
    }

    /** Scores `segment` with the default model after a pause. Null cancels a pending refinement. */
    private void scheduleRefinement(Segment segment) {
        String json = segment == null ? null : segment.json;
        if (Objects.equals(json, refiningJson)) {
            return;
        }
        refiningJson = json;
        refinementWorker.stop();
        if (segment != null) {
            // After a failure the provisional result stays in the pane, and the worker retries.
            refinementWorker.start(() -> {
                Thread.sleep(REFINEMENT_DELAY_MILLISECONDS);
                cache.fetchMissing(Collections.singletonList(segment), false);
                SwingUtilities.invokeLater(this::refresh);
            });
        }
    }

    private void setErrorMessage(String message) {
        slowResponseTimer.stop();
        errorMessage = message;
        refresh();
    }
}
