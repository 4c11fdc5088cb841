package segscore.omegat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A minimal JSON parser and string encoder for the daemon's messages, since OmegaT 3.6 has no library for it. */
final class Json {
    private final String text;
    private int offset;

    private Json(String text) {
        this.text = text;
    }

    static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            if (c < ' ' || c == '"' || c == '\\') {
                quoted.append(String.format("\\u%04x", (int) c));
            } else {
                quoted.append(c);
            }
        }
        return quoted.append('"').toString();
    }

    /** Maps, lists, strings, doubles and booleans. Throws a RuntimeException if malformed. */
    static Object parse(String text) {
        return new Json(text).parseValue();
    }

    private Object parseValue() {
        if (consumeToken("{")) {
            Map<String, Object> object = new HashMap<>();
            while (!consumeToken("}")) {
                String name = (String) parseValue();
                consumeToken(":");
                object.put(name, parseValue());
                consumeToken(",");
            }
            return object;
        }
        if (consumeToken("[")) {
            List<Object> array = new ArrayList<>();
            while (!consumeToken("]")) {
                array.add(parseValue());
                consumeToken(",");
            }
            return array;
        }
        if (consumeToken("\"")) {
            return parseString();
        }
        if (consumeToken("null")) {
            return null;
        }
        if (consumeToken("true")) {
            return true;
        }
        if (consumeToken("false")) {
            return false;
        }
        int start = offset;
        while ("+-.eE0123456789".indexOf(text.charAt(offset)) >= 0) {
            offset++;
        }
        return Double.valueOf(text.substring(start, offset));
    }

    private String parseString() {
        StringBuilder string = new StringBuilder();
        for (char c = text.charAt(offset++); c != '"'; c = text.charAt(offset++)) {
            if (c != '\\') {
                string.append(c);
            } else if (text.charAt(offset++) == 'u') {
                string.append((char) Integer.parseInt(text.substring(offset, offset + 4), 16));
                offset += 4;
            } else {
                string.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(text.charAt(offset - 1))));
            }
        }
        return string.toString();
    }

    private boolean consumeToken(String token) {
        while (Character.isWhitespace(text.charAt(offset))) {
            offset++;
        }
        boolean found = text.startsWith(token, offset);
        if (found) {
            offset += token.length();
        }
        return found;
    }
}
