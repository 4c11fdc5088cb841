package segscore.omegat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A span with a probable error. Offsets are code points of the plain text, end exclusive. */
final class Highlight {
    final boolean inSource;
    final int start;
    final int end;
    final Severity severity;
    final String category;
    final String message;
    /** The replacement for the span, which may be empty. Null if none is known. */
    private final String suggestion;

    Highlight(Map<?, ?> json) {
        inSource = "source".equals(json.get("side"));
        start = ((Double) json.get("start")).intValue();
        end = ((Double) json.get("end")).intValue();
        severity = Severity.valueOf(((String) json.get("severity")).toUpperCase(Locale.ROOT));
        category = (String) json.get("category");
        message = (String) json.get("message");
        suggestion = (String) json.get("suggestion");
    }

    private Highlight(Highlight original, int shift) {
        inSource = original.inSource;
        start = original.start + shift;
        end = original.end + shift;
        severity = original.severity;
        category = original.category;
        message = original.message;
        suggestion = original.suggestion;
    }

    /** Returns the highlights outside the edit from `before` to `after`, at their new offsets. */
    static List<Highlight> remapAfterEdit(List<Highlight> highlights, int[] before, int[] after) {
        int minLength = Math.min(before.length, after.length);
        int shift = after.length - before.length;
        int editStart = 0;
        while (editStart < minLength && before[editStart] == after[editStart]) {
            editStart++;
        }
        int editEnd = before.length;
        while (editEnd > editStart && editEnd + shift > editStart
                && before[editEnd - 1] == after[editEnd + shift - 1]) {
            editEnd--;
        }
        List<Highlight> remapped = new ArrayList<>();
        for (Highlight highlight : highlights) {
            if (highlight.inSource || highlight.end < editStart) {
                remapped.add(highlight);
            } else if (highlight.start > editEnd) {
                remapped.add(new Highlight(highlight, shift));
            }
        }
        return remapped;
    }

    String getTitle() {
        return severity.getLabel() + " " + category;
    }

    /** Returns `message`, followed by `suggestion` on the same line if there is one. */
    String getDescription() {
        if (suggestion == null) {
            return message;
        }
        String replacement = "“" + suggestion.replaceAll("\\R", "↵").replace('\t', '⇥') + "”";
        return message + " Suggestion: " + (suggestion.isEmpty() ? "delete it." : replacement);
    }

    private List<Object> getFieldValues() {
        return Arrays.asList(inSource, start, end, severity, category, message, suggestion);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Highlight && getFieldValues().equals(((Highlight) other).getFieldValues());
    }

    @Override
    public int hashCode() {
        return getFieldValues().hashCode();
    }
}
