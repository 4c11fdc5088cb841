package segscore.omegat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import javax.swing.SwingUtilities;
import org.omegat.core.Core;
import org.omegat.core.data.IProject;
import org.omegat.core.data.SourceTextEntry;
import org.omegat.gui.editor.IEditor;
import org.omegat.gui.editor.IEditorFilter;

/** Scores saved translations in the background: to prefetch the file, and to find a weak segment. */
final class ProjectScanner {
    /** Small, so that the segment being typed never waits long behind a batch. */
    private static final int BATCH_SIZE = 8;

    private final ResultCache cache;
    private final HighlightMarker marker;
    private final ScorePane pane;
    private final RetryingWorker prefetchWorker = new RetryingWorker();
    private final RetryingWorker searchWorker = new RetryingWorker();

    ProjectScanner(ResultCache cache, HighlightMarker marker, ScorePane pane) {
        this.cache = cache;
        this.marker = marker;
        this.pane = pane;
    }

    /** Restarts prefetching from the active segment, and cancels any running search. */
    void prefetchScores() {
        prefetchWorker.stop();
        searchWorker.stop();
        pane.showStatus(null);
        IProject project = Core.getProject();
        if (!project.isProjectLoaded()) {
            return;
        }
        SourceTextEntry current = Core.getEditor().getCurrentEntry();
        for (IProject.FileInfo file : project.getProjectFiles()) {
            int index = file.entries.indexOf(current);
            if (index >= 0) {
                // The segments just above the active one are in view too.
                List<SourceTextEntry> entries = rotateEntries(file.entries, Math.max(0, index - BATCH_SIZE / 2));
                prefetchWorker.start(() -> scanEntries(project, entries, result -> false));
            }
        }
    }

    void goToNextWeakSegment() {
        IProject project = Core.getProject();
        IEditor editor = Core.getEditor();
        SourceTextEntry current = project.isProjectLoaded() ? editor.getCurrentEntry() : null;
        if (current == null) {
            return;
        }
        List<SourceTextEntry> entries =
                rotateEntries(project.getAllEntries(), project.getAllEntries().indexOf(current));
        IEditorFilter filter = editor.getFilter();
        entries.removeIf(entry -> entry == current || (filter != null && !filter.allowed(entry)));
        String originalTarget = editor.getCurrentTranslation();
        int threshold = cache.getSettings().threshold;
        pane.showStatus("Looking for the next weak segment…");
        searchWorker.start(() -> {
            try {
                SourceTextEntry weakEntry = scanEntries(project, entries, result -> result.isWeak(threshold));
                SwingUtilities.invokeLater(() -> finishSearch(weakEntry, current, originalTarget));
            } catch (PluginException error) {
                SwingUtilities.invokeLater(() -> pane.showStatus("Cannot look for weak segments without the daemon."));
            }
        });
    }

    private void finishSearch(SourceTextEntry weakEntry, SourceTextEntry origin, String originalTarget) {
        IEditor editor = Core.getEditor();
        // Moving while the user types would send the input to another segment.
        boolean isUnchanged = Core.getProject().isProjectLoaded() && editor.getCurrentEntry() == origin
                && Objects.equals(originalTarget, editor.getCurrentTranslation());
        pane.showStatus(isUnchanged && weakEntry == null ? "No other segment is weak." : null);
        if (isUnchanged && weakEntry != null) {
            editor.gotoEntry(weakEntry.entryNum());
        }
    }

    /** Scores the entries in order, and returns the first whose result meets `stopCondition`. */
    private SourceTextEntry scanEntries(
            IProject project, List<SourceTextEntry> entries, Predicate<Result> stopCondition)
            throws PluginException, InterruptedException {
        int fetchedBatchCount = 0;
        try {
            for (int start = 0; start < entries.size(); start += BATCH_SIZE) {
                List<Segment> batch = new ArrayList<>();
                for (SourceTextEntry entry : entries.subList(start, Math.min(start + BATCH_SIZE, entries.size()))) {
                    batch.add(Segment.of(entry.getSrcText(), project.getTranslationInfo(entry).translation));
                }
                // Redrawing makes every underline flicker, so the interval between redraws doubles.
                if (cache.fetchMissing(batch, false) && Integer.bitCount(++fetchedBatchCount) == 1) {
                    SwingUtilities.invokeLater(marker::redraw);
                }
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                for (int i = 0; i < batch.size(); i++) {
                    Result result = cache.getResult(batch.get(i));
                    if (result != null && stopCondition.test(result)) {
                        return entries.get(start + i);
                    }
                }
            }
            return null;
        } finally {
            if (Integer.bitCount(fetchedBatchCount) > 1) {
                SwingUtilities.invokeLater(marker::redraw);
            }
        }
    }

    /** Returns a copy of `entries` that starts at `index` and wraps around. */
    private static List<SourceTextEntry> rotateEntries(List<SourceTextEntry> entries, int index) {
        List<SourceTextEntry> rotated = new ArrayList<>(entries);
        Collections.rotate(rotated, -index);
        return rotated;
    }
}
