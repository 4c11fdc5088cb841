package segscore.omegat;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** An LRU cache of results keyed by exact segment text, so that a stale result is never shown. */
final class ResultCache {
    private static final int CAPACITY = 50_000;
    /** How long `defaultModel` is trusted, since the daemon may be restarted with other models. */
    private static final long DEFAULT_MODEL_TTL_NANOSECONDS = TimeUnit.MINUTES.toNanos(1);

    private final Map<String, Result> resultsByJson = new LinkedHashMap<>(16, 0.75f, true);
    private Settings settings;
    /** The signatures in the last responses with and without `typing`. Null before the first. */
    private String typingModel;
    private String defaultModel;
    private long defaultModelNanoTime;

    synchronized Settings getSettings() {
        return settings;
    }

    /** Clears the cache, and invalidates pending requests made with other settings. */
    synchronized void reset(Settings newSettings) {
        settings = newSettings;
        clearResults();
    }

    private void clearResults() {
        resultsByJson.clear();
        typingModel = null;
        defaultModel = null;
    }

    /** Null if the segment is null or has not been scored. Never waits for the daemon. */
    synchronized Result getResult(Segment segment) {
        return segment == null ? null : resultsByJson.get(segment.json);
    }

    /**
     * Scores the segments that are not cached, and returns whether there were any.
     * Without `typing`, provisional results count as missing.
     */
    boolean fetchMissing(List<Segment> segments, boolean typing) throws PluginException {
        List<Segment> missing = new ArrayList<>(segments);
        missing.removeIf(segment -> segment == null || isCached(segment, typing));
        if (missing.isEmpty()) {
            return false;
        }
        Settings requestSettings = getSettings();
        List<Result> results = DaemonClient.scoreSegments(requestSettings, missing, typing);
        for (int i = 0; i < missing.size(); i++) {
            storeResult(requestSettings, missing.get(i), results.get(i), typing);
        }
        return true;
    }

    private boolean isCached(Segment segment, boolean allowProvisional) {
        Result result = getResult(segment);
        return result != null && (allowProvisional || !result.isProvisional);
    }

    private synchronized void storeResult(Settings requestSettings, Segment segment, Result result, boolean typing) {
        if (requestSettings != settings) {
            return;
        }
        String previousModel = typing ? typingModel : defaultModel;
        if (previousModel != null && !previousModel.equals(result.model)) {
            clearResults();
        }
        if (typing) {
            typingModel = result.model;
            result.isProvisional = !typingModel.equals(defaultModel)
                    || System.nanoTime() - defaultModelNanoTime > DEFAULT_MODEL_TTL_NANOSECONDS;
        } else {
            defaultModel = result.model;
            defaultModelNanoTime = System.nanoTime();
        }
        if (result.isProvisional && isCached(segment, false)) {
            return;
        }
        resultsByJson.put(segment.json, result);
        if (resultsByJson.size() > CAPACITY) {
            resultsByJson.remove(resultsByJson.keySet().iterator().next());
        }
    }
}
