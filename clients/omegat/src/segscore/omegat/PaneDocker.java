package segscore.omegat;

import com.vlsolutions.swing.docking.Dockable;
import com.vlsolutions.swing.docking.DockableState;
import com.vlsolutions.swing.docking.DockingConstants;
import com.vlsolutions.swing.docking.DockingDesktop;
import java.awt.Component;
import java.awt.Container;
import org.omegat.core.Core;

/** Docks the score pane in the main window. */
final class PaneDocker {
    private static final double EDITOR_HEIGHT_RATIO = 0.75;

    private final DockingDesktop desktop;
    private final Dockable pane;

    /** Must run before OmegaT restores its layout, which fails on a pane that it does not know. */
    PaneDocker(Container window, Dockable pane) {
        this.desktop = findDesktop(window);
        this.pane = pane;
        desktop.registerDockable(pane);
    }

    /** Puts the pane under the editor, unless the layout already has it somewhere. */
    void ensureDocked() {
        DockableState state = desktop.getDockableState(pane);
        if (state != null && !state.isClosed()) {
            return;
        }
        for (DockableState other : desktop.getDockables()) {
            if (other.isDocked() && other.getDockable().getDockKey().getKey().equals("EDITOR")) {
                desktop.split(other.getDockable(), pane, DockingConstants.SPLIT_BOTTOM, EDITOR_HEIGHT_RATIO);
                // Splitting takes the keyboard focus from the editor.
                Core.getEditor().requestFocus();
                return;
            }
        }
    }

    private static DockingDesktop findDesktop(Container parent) {
        if (parent instanceof DockingDesktop) {
            return (DockingDesktop) parent;
        }
        for (Component child : parent.getComponents()) {
            DockingDesktop found = child instanceof Container ? findDesktop((Container) child) : null;
            if (found != null) {
                return found;
            }
        }
        return null;
    }
}
