package segscore.omegat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.net.ssl.SSLException;

/** Calls the daemon's Score method over HTTP. It blocks, so it must not run on the UI thread. */
final class DaemonClient {
    private static final int CONNECT_TIMEOUT_MILLISECONDS = 3_000;
    private static final int READ_TIMEOUT_MILLISECONDS = 20_000;

    private DaemonClient() {
    }

    /** With `typing`, the daemon uses its model for typing instead of its default model. */
    static List<Result> scoreSegments(Settings settings, List<Segment> segments, boolean typing)
            throws PluginException {
        String responseBody = postRequest(settings, segments.stream().map(segment -> segment.json)
                .collect(Collectors.joining(",", "{\"typing\":" + typing + ",\"segments\":[", "]}")));
        try {
            List<?> messages = (List<?>) ((Map<?, ?>) Json.parse(responseBody)).get("results");
            List<Result> results = new ArrayList<>();
            for (int i = 0; i < segments.size(); i++) {
                results.add(new Result((Map<?, ?>) messages.get(i)));
            }
            return results;
        } catch (RuntimeException malformed) {
            throw new PluginException("The program at " + settings.address + " is not a segscore daemon.");
        }
    }

    private static String postRequest(Settings settings, String body) throws PluginException {
        try {
            // No proxy and no redirects: the text is sent only to the configured address.
            HttpURLConnection connection = (HttpURLConnection) settings.buildScoreUrl().openConnection(Proxy.NO_PROXY);
            connection.setInstanceFollowRedirects(false);
            connection.setConnectTimeout(CONNECT_TIMEOUT_MILLISECONDS);
            connection.setReadTimeout(READ_TIMEOUT_MILLISECONDS);
            connection.setDoOutput(true);
            connection.setRequestProperty("Content-Type", "application/json");
            if (!settings.token.isEmpty()) {
                connection.setRequestProperty("Authorization", "Bearer " + settings.token);
            }
            try (OutputStream out = connection.getOutputStream()) {
                out.write(body.getBytes(StandardCharsets.UTF_8));
            }
            int status = connection.getResponseCode();
            if (status != HttpURLConnection.HTTP_OK) {
                connection.disconnect();
                throw new PluginException(describeStatus(status));
            }
            return readResponse(connection);
        } catch (SSLException untrusted) {
            throw new PluginException(
                    "No secure connection to " + settings.address + ": does Java trust its certificate?");
        } catch (IOException unreachable) {
            throw new PluginException("The daemon at " + settings.address + " does not answer. Trying again.");
        }
    }

    private static String describeStatus(int status) {
        switch (status) {
            case HttpURLConnection.HTTP_UNAUTHORIZED:
                return "The token is missing or wrong: see Options > Segscore.";
            case HttpURLConnection.HTTP_FORBIDDEN:
                return "The daemon does not know this address as its own: see segscore serve --allow-host.";
            default:
                return "The daemon answered with HTTP status " + status + ". Trying again.";
        }
    }

    private static String readResponse(HttpURLConnection connection) throws IOException {
        try (InputStream in = connection.getInputStream()) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            byte[] buffer = new byte[8192];
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                bytes.write(buffer, 0, count);
            }
            return bytes.toString("UTF-8");
        }
    }
}
