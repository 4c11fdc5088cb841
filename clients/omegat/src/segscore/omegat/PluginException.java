package segscore.omegat;

/** An error whose message is shown to the translator. The message never quotes a segment. */
final class PluginException extends Exception {
    private static final long serialVersionUID = 1;

    PluginException(String message) {
        super(message);
    }
}
