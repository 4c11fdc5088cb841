package segscore.omegat;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.Properties;
import org.omegat.util.Log;
import org.omegat.util.StaticUtils;

/** The plugin's settings. Stored outside omegat.prefs, which other users can read and people attach to bug reports. */
final class Settings {
    private static final String DEFAULT_ADDRESS = "http://127.0.0.1:8551";
    private static final int DEFAULT_THRESHOLD = 64;

    final String address;
    final String token;
    final int threshold;

    Settings(String address, String token, int threshold) {
        this.address = address.trim();
        this.token = token.trim();
        this.threshold = threshold;
    }

    /** Validates the address and the token, and returns the URL of the Score method. */
    URL buildScoreUrl() throws PluginException {
        if (!token.matches("[ -~]*")) {
            throw new PluginException("The token may hold only printable ASCII characters.");
        }
        try {
            URI base = new URI(address.contains("://") ? address : "http://" + address);
            if (base.getScheme().matches("https?") && base.getHost() != null && base.getPort() < 65536) {
                return new URL(base.toString().replaceAll("/+$", "") + "/segscore.v1.Quality/Score");
            }
        } catch (URISyntaxException | MalformedURLException malformed) {
            // Reported below, like any other unusable address.
        }
        throw new PluginException("The address must look like " + DEFAULT_ADDRESS + ".");
    }

    static Settings load() {
        Properties saved = new Properties();
        if (Files.exists(getFilePath())) {
            try (InputStream in = Files.newInputStream(getFilePath())) {
                saved.load(in);
            } catch (IOException | IllegalArgumentException unreadable) {
                Log.log("segscore: cannot read " + getFilePath() + ", so the default settings apply");
            }
        }
        String threshold = saved.getProperty("threshold", String.valueOf(DEFAULT_THRESHOLD)).trim();
        if (!threshold.matches("100|[0-9]{1,2}")) {
            Log.log("segscore: the threshold in " + getFilePath() + " must be a whole number from 0 to 100");
            threshold = String.valueOf(DEFAULT_THRESHOLD);
        }
        return new Settings(saved.getProperty("address", DEFAULT_ADDRESS),
                saved.getProperty("token", ""), Integer.parseInt(threshold));
    }

    void save() throws PluginException {
        Properties saved = new Properties();
        saved.setProperty("address", address);
        saved.setProperty("token", token);
        saved.setProperty("threshold", String.valueOf(threshold));
        try {
            // A temporary file is readable by its owner alone.
            Path temporaryFile = Files.createTempFile(getFilePath().getParent(), "segscore", null);
            try (OutputStream out = Files.newOutputStream(temporaryFile)) {
                saved.store(out, null);
            }
            Files.move(temporaryFile, getFilePath(), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException unwritable) {
            throw new PluginException("Cannot write " + getFilePath() + ".");
        }
    }

    private static Path getFilePath() {
        return Paths.get(StaticUtils.getConfigDir(), "segscore.properties");
    }
}
