import java.awt.Component;
import java.awt.Container;
import java.awt.KeyboardFocusManager;
import java.awt.Rectangle;
import java.awt.Window;
import java.awt.event.MouseEvent;
import java.net.URLEncoder;
import java.util.Scanner;
import java.util.StringJoiner;
import java.util.concurrent.FutureTask;
import javax.swing.JLabel;
import javax.swing.JMenu;
import javax.swing.JMenuItem;
import javax.swing.SwingUtilities;
import javax.swing.text.Highlighter;
import javax.swing.text.JTextComponent;
import org.omegat.core.Core;
import org.omegat.gui.editor.EditorTextArea3;

/** A second plugin, for tests: prints the UI state for each line of input, URL-encoded. */
public final class Probe {
    private final StringJoiner fields = new StringJoiner("&", "probe ", "");

    public static void loadPlugins() {
        Thread thread = new Thread(() -> {
            for (Scanner input = new Scanner(System.in); input.hasNextLine(); ) {
                String menuItem = input.nextLine();
                FutureTask<String> task = new FutureTask<>(() -> new Probe().readState(menuItem));
                SwingUtilities.invokeLater(task);
                try {
                    System.out.println(task.get());
                } catch (Exception notReady) {
                    System.out.println("probe ");
                }
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    public static void unloadPlugins() {
    }

    /** Also clicks the menu item that has this name. */
    private String readState(String menuItem) throws Exception {
        for (Component menu : Core.getMainWindow().getApplicationFrame().getJMenuBar().getComponents()) {
            for (Component item : ((JMenu) menu).getMenuComponents()) {
                if (item instanceof JMenuItem && ((JMenuItem) item).getText().equals(menuItem)) {
                    SwingUtilities.invokeLater(((JMenuItem) item)::doClick);
                }
            }
        }
        add("entry", Core.getEditor().getCurrentEntryNumber());
        add("target", Core.getEditor().getCurrentTranslation());
        Component focus = KeyboardFocusManager.getCurrentKeyboardFocusManager().getFocusOwner();
        add("focus", focus == null ? "" : focus.getClass().getSimpleName());
        for (Window window : Window.getWindows()) {
            visitComponent(window);
        }
        return fields.toString();
    }

    private void visitComponent(Component component) throws Exception {
        if (!component.isShowing()) {
            return;
        }
        if (component instanceof EditorTextArea3) {
            addUnderlines((JTextComponent) component);
        } else if ("segscore".equals(component.getName())) {
            add("pane", ((JTextComponent) component).getText().replace("\u200b", ""));
        } else if (component instanceof JLabel) {
            add("labels", ((JLabel) component).getText());
        }
        for (Component child : ((Container) component).getComponents()) {
            visitComponent(child);
        }
    }

    private void addUnderlines(JTextComponent editor) throws Exception {
        for (Highlighter.Highlight mark : editor.getHighlighter().getHighlights()) {
            if (mark.getPainter().getClass().getName().startsWith("segscore.")) {
                int start = mark.getStartOffset();
                Rectangle bounds = editor.modelToView(start);
                add("words", editor.getText(start, mark.getEndOffset() - start));
                add("tooltips", editor.getToolTipText(
                        new MouseEvent(editor, MouseEvent.MOUSE_MOVED, 0, 0, bounds.x + 1, bounds.y + 2, 0, false)));
            }
        }
    }

    private void add(String name, Object value) throws Exception {
        fields.add(name + "=" + URLEncoder.encode(value == null ? "" : value.toString(), "UTF-8"));
    }
}
