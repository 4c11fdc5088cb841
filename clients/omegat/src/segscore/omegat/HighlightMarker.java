package segscore.omegat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.swing.SwingUtilities;
import org.omegat.core.Core;
import org.omegat.core.data.SourceTextEntry;
import org.omegat.gui.editor.mark.IMarker;
import org.omegat.gui.editor.mark.Mark;

/** Provides underlines and tooltips. OmegaT calls it on every keystroke, so it only reads the cache. */
final class HighlightMarker implements IMarker {
    private final ResultCache cache;
    private final Runnable onEdit;
    /** Whether OmegaT is about to draw the active segment anyway. */
    private boolean editing;
    private String activeJson;
    private List<Highlight> activeHighlights = Collections.emptyList();
    private List<Highlight> drawnHighlights = Collections.emptyList();

    HighlightMarker(ResultCache cache, Runnable onEdit) {
        this.cache = cache;
        this.onEdit = onEdit;
    }

    /** Sets the highlights of the segment being edited, which may have no result yet. */
    synchronized void setActive(Segment segment, List<Highlight> highlights) {
        activeJson = segment == null ? null : segment.json;
        activeHighlights = highlights;
        if (!editing && !activeHighlights.equals(drawnHighlights)) {
            redraw();
        }
    }

    void redraw() {
        Core.getEditor().remarkOneMarker(HighlightMarker.class.getName());
    }

    @Override
    public List<Mark> getMarksForEntry(SourceTextEntry entry, String source, String target, boolean isActive) {
        // OmegaT has no event for an edit, but only an edit or a move calls markers on this thread.
        if (isActive && SwingUtilities.isEventDispatchThread()) {
            editing = true;
            try {
                onEdit.run();
            } finally {
                editing = false;
            }
        }
        // The source is null where OmegaT does not display it.
        Segment segment = Segment.of(source == null ? entry.getSrcText() : source, target);
        List<Mark> marks = new ArrayList<>();
        for (Highlight highlight : selectHighlights(segment, isActive)) {
            if (source != null || !highlight.inSource) {
                marks.add(createMark(segment.getSide(highlight), highlight));
            }
        }
        return marks;
    }

    private synchronized List<Highlight> selectHighlights(Segment segment, boolean isActive) {
        Result result = cache.getResult(segment);
        List<Highlight> highlights = result == null ? Collections.emptyList() : result.highlights;
        if (isActive) {
            drawnHighlights = segment != null && segment.json.equals(activeJson) ? activeHighlights : highlights;
            return drawnHighlights;
        }
        return highlights;
    }

    private static Mark createMark(TaggedText text, Highlight highlight) {
        Mark.ENTRY_PART part = highlight.inSource ? Mark.ENTRY_PART.SOURCE : Mark.ENTRY_PART.TRANSLATION;
        Mark mark = new Mark(part, text.getDisplayStart(highlight), text.getDisplayEnd(highlight));
        mark.painter = highlight.severity.underline;
        // OmegaT reads tooltips as HTML, and messages quote the segment.
        mark.toolTipText = (highlight.getTitle() + ": " + highlight.getDescription())
                .replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
        return mark;
    }
}
