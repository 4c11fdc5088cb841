package segscore.omegat;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.omegat.util.Log;

/** A thread for one task at a time. A task is retried until it succeeds or a newer one replaces it. */
final class RetryingWorker {
    interface Task {
        void run() throws PluginException, InterruptedException;
    }

    private static final int RETRY_MILLISECONDS = 1_000;

    private final ExecutorService executor = Executors.newSingleThreadExecutor(runnable -> {
        Thread thread = new Thread(runnable, "segscore");
        thread.setDaemon(true);
        return thread;
    });
    private Future<?> future;

    void start(Task task) {
        stop();
        future = executor.submit(() -> {
            while (!tryTask(task)) {
                Thread.sleep(RETRY_MILLISECONDS);
            }
            return null;
        });
    }

    void stop() {
        if (future != null) {
            future.cancel(true);
        }
    }

    private static boolean tryTask(Task task) throws InterruptedException {
        try {
            task.run();
        } catch (PluginException error) {
            return false;
        } catch (RuntimeException unexpected) {
            Log.log(unexpected);
        }
        return true;
    }
}
