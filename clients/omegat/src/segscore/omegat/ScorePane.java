package segscore.omegat;

import java.awt.Color;
import java.util.ArrayList;
import java.util.List;
import javax.swing.BorderFactory;
import javax.swing.JLabel;
import javax.swing.JTextPane;
import javax.swing.text.BadLocationException;
import javax.swing.text.DefaultCaret;
import javax.swing.text.SimpleAttributeSet;
import javax.swing.text.StyleConstants;
import org.omegat.core.Core;
import org.omegat.gui.main.DockableScrollPane;

/** The active segment's score, grade, expected time and highlights, as styled text and never HTML. */
final class ScorePane {
    private static final Color GOOD_COLOR = new Color(0x1a7f37);
    private static final Color MUTED_COLOR = new Color(0x707070);
    private static final int MAX_QUOTED_CODE_POINTS = 40;

    private final JTextPane text = new JTextPane();
    private final JLabel status = new JLabel();
    final DockableScrollPane dockable = new DockableScrollPane("SEGSCORE", "Segscore", text, true);

    ScorePane() {
        text.setName("segscore");
        text.setEditable(false);
        text.setFocusable(false);
        text.setBorder(BorderFactory.createEmptyBorder(4, 8, 4, 8));
        ((DefaultCaret) text.getCaret()).setUpdatePolicy(DefaultCaret.NEVER_UPDATE);
        status.setBorder(text.getBorder());
    }

    void showResult(Segment segment, Result result, int threshold) {
        if (result.score == null) {
            showNotice(result.error == null ? "Nothing to judge." : "No score: " + result.error,
                    segment, result.highlights);
            return;
        }
        clear();
        Color color = result.isWeak(threshold) ? Severity.CRITICAL.color : GOOD_COLOR;
        // Rounded down, so that a score under the threshold never reads as the threshold.
        append(String.valueOf(result.score.intValue()), color, true, 1.5);
        append("/100  ", MUTED_COLOR, false, 1);
        append(result.grade, color, true, 1);
        append("  ·  about " + formatDuration(result.seconds) + " to post-edit", MUTED_COLOR, false, 1);
        appendHighlights(segment, result.highlights);
        for (String warning : result.warnings) {
            append("\n" + warning, MUTED_COLOR, false, 1);
        }
    }

    void showNotice(String notice, Segment segment, List<Highlight> highlights) {
        clear();
        // As tall as a score, so that the lines below do not move during typing.
        append("\u200b", MUTED_COLOR, true, 1.5);
        append(notice, MUTED_COLOR, false, 1);
        appendHighlights(segment, highlights);
    }

    /** Shows `message` above the score, or hides that line if it is null. */
    void showStatus(String message) {
        status.setText(message);
        dockable.setColumnHeaderView(message == null ? null : status);
        dockable.getColumnHeader().setVisible(message != null);
        dockable.revalidate();
    }

    private void appendHighlights(Segment segment, List<Highlight> highlights) {
        // The pane shows only a few lines.
        List<Highlight> bySeverity = new ArrayList<>(highlights);
        bySeverity.sort((a, b) -> b.severity.compareTo(a.severity));
        for (Highlight highlight : bySeverity) {
            append("\n" + highlight.getTitle(), highlight.severity.color, true, 1);
            String words = truncateText(segment.getSide(highlight).getHighlightedText(highlight));
            String side = highlight.inSource ? " in the source" : "";
            append("  “" + words + "”" + side, text.getForeground(), false, 1);
            append("  " + highlight.getDescription(), MUTED_COLOR, false, 1);
        }
    }

    private static String truncateText(String words) {
        if (words.codePointCount(0, words.length()) <= MAX_QUOTED_CODE_POINTS) {
            return words;
        }
        return words.substring(0, words.offsetByCodePoints(0, MAX_QUOTED_CODE_POINTS - 1)) + "…";
    }

    private static String formatDuration(double seconds) {
        return seconds < 90 ? Math.max(1, Math.round(seconds)) + " s" : Math.round(seconds / 60) + " min";
    }

    private void clear() {
        text.setFont(Core.getMainWindow().getApplicationFont());
        text.setText("");
    }

    private void append(String words, Color color, boolean bold, double scale) {
        SimpleAttributeSet style = new SimpleAttributeSet();
        StyleConstants.setForeground(style, color);
        StyleConstants.setBold(style, bold);
        StyleConstants.setFontFamily(style, text.getFont().getFamily());
        StyleConstants.setFontSize(style, (int) (text.getFont().getSize() * scale));
        try {
            text.getDocument().insertString(text.getDocument().getLength(), words, style);
        } catch (BadLocationException impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
