package segscore.omegat;

import java.awt.event.KeyEvent;
import javax.swing.JMenu;
import javax.swing.JMenuItem;
import javax.swing.KeyStroke;
import javax.swing.SwingUtilities;
import org.omegat.core.Core;
import org.omegat.core.CoreEvents;
import org.omegat.core.data.SourceTextEntry;
import org.omegat.core.events.IApplicationEventListener;
import org.omegat.core.events.IEntryEventListener;
import org.omegat.core.events.IProjectEventListener;
import org.omegat.gui.main.IMainWindow;

/** The entry point that the jar's manifest names. It connects the parts to OmegaT's events. */
public final class Plugin implements IApplicationEventListener, IEntryEventListener, IProjectEventListener {
    private final ResultCache cache = new ResultCache();
    private final HighlightMarker marker = new HighlightMarker(cache, () -> this.activeSegment.refresh());
    private ActiveSegment activeSegment;
    private ProjectScanner scanner;
    private PaneDocker docker;

    private Plugin() {
    }

    public static void loadPlugins() {
        Plugin plugin = new Plugin();
        Core.registerMarker(plugin.marker);
        CoreEvents.registerApplicationEventListener(plugin);
    }

    /** OmegaT requires this method. The plugin's threads end with the program. */
    public static void unloadPlugins() {
    }

    @Override
    public void onApplicationStartup() {
        // The console modes have no editor.
        if (Core.getEditor() == null) {
            return;
        }
        IMainWindow window = Core.getMainWindow();
        ScorePane pane = new ScorePane();
        cache.reset(Settings.load());
        activeSegment = new ActiveSegment(cache, marker, pane);
        scanner = new ProjectScanner(cache, marker, pane);
        docker = new PaneDocker(window.getApplicationFrame(), pane.dockable);
        boolean isMac = System.getProperty("os.name").startsWith("Mac");
        int command = isMac ? KeyEvent.META_DOWN_MASK : KeyEvent.CTRL_DOWN_MASK;
        addMenuItem(window.getMainMenu().getToolsMenu(), "Next Weak Segment", scanner::goToNextWeakSegment)
                .setAccelerator(KeyStroke.getKeyStroke(KeyEvent.VK_J, command | KeyEvent.SHIFT_DOWN_MASK));
        addMenuItem(window.getMainMenu().getOptionsMenu(), "Segscore...", this::editSettings);
        CoreEvents.registerEntryEventListener(this);
        CoreEvents.registerProjectChangeListener(this);
    }

    @Override
    public void onApplicationShutdown() {
    }

    @Override
    public void onProjectChanged(PROJECT_CHANGE_TYPE change) {
        if (change == PROJECT_CHANGE_TYPE.CLOSE) {
            resetState(cache.getSettings());
        }
    }

    @Override
    public void onNewFile(String name) {
    }

    @Override
    public void onEntryActivated(SourceTextEntry entry) {
        // A project can bring a layout of its own, which OmegaT applies as the project opens.
        SwingUtilities.invokeLater(docker::ensureDocked);
        activeSegment.refresh();
        scanner.prefetchScores();
    }

    private void editSettings() {
        Settings newSettings =
                SettingsDialog.showDialog(Core.getMainWindow().getApplicationFrame(), cache.getSettings());
        if (newSettings != null) {
            resetState(newSettings);
            marker.redraw();
        }
    }

    private void resetState(Settings settings) {
        cache.reset(settings);
        activeSegment.reset();
        scanner.prefetchScores();
    }

    private static JMenuItem addMenuItem(JMenu menu, String name, Runnable action) {
        JMenuItem item = new JMenuItem(name);
        item.addActionListener(event -> action.run());
        return menu.add(item);
    }
}
