package segscore.omegat;

import java.util.Arrays;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Maps between OmegaT's text (UTF-16, inline tags) and the daemon's (code points, separate codes). */
final class TaggedText {
    // OmegaT surrounds tags with direction marks in right-to-left text.
    private static final Pattern MARKUP =
            Pattern.compile("<(/?)([a-zA-Z]+[0-9]+)(/?)>|[\u200e\u200f\u202a-\u202c]");

    final int[] codePoints;
    final String codesJson;
    /** The UTF-16 offset of each code point in OmegaT's text. */
    private final int[] positions;

    TaggedText(String displayedText) {
        StringJoiner codes = new StringJoiner(",", "[", "]");
        Matcher markup = MARKUP.matcher(displayedText);
        int[] offsets = new int[displayedText.length()];
        int count = 0;
        for (int offset = 0; offset < displayedText.length(); ) {
            if (markup.region(offset, displayedText.length()).lookingAt()) {
                if (markup.group(2) != null) {
                    codes.add(serializeCode(markup, count));
                }
                offset = markup.end();
            } else {
                offsets[count++] = offset;
                offset = displayedText.offsetByCodePoints(offset, 1);
            }
        }
        positions = Arrays.copyOf(offsets, count);
        codePoints = Arrays.stream(positions).map(displayedText::codePointAt).toArray();
        codesJson = codes.toString();
    }

    private static String serializeCode(Matcher tag, int offset) {
        String kind = !tag.group(1).isEmpty() ? "close" : tag.group(3).isEmpty() ? "open" : "empty";
        return "{\"offset\":" + offset + ",\"kind\":\"" + kind + "\",\"id\":\"" + tag.group(2) + "\"}";
    }

    String getPlainText() {
        return new String(codePoints, 0, codePoints.length);
    }

    String getHighlightedText(Highlight highlight) {
        return new String(codePoints, highlight.start, highlight.end - highlight.start);
    }

    int getDisplayStart(Highlight highlight) {
        return positions[highlight.start];
    }

    int getDisplayEnd(Highlight highlight) {
        return positions[highlight.end - 1] + Character.charCount(codePoints[highlight.end - 1]);
    }
}
