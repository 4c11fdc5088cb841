package segscore.omegat;

import java.awt.Color;
import java.awt.Graphics;
import java.awt.Rectangle;
import java.util.Locale;
import javax.swing.text.Highlighter;
import javax.swing.text.JTextComponent;
import org.omegat.gui.editor.UnderlineFactory;

/** The style of each severity. The underlines also differ in shape, for colour-blind users. */
enum Severity {
    MINOR(new Color(0x9a7b00), 2, 2),
    MAJOR(new Color(0xd95f00), 2, 0),
    CRITICAL(new Color(0xc81e1e), 3, 0);

    final Color color;
    final Highlighter.HighlightPainter underline;

    Severity(Color color, int thickness, int gap) {
        this.color = color;
        Color tint = new Color(color.getRed(), color.getGreen(), color.getBlue(), gap > 0 ? 0 : 40);
        underline = new UnderlineFactory.Underliner() {
            @Override
            protected void paint(Graphics graphics, Rectangle bounds, JTextComponent editor) {
                graphics.setColor(tint);
                graphics.fillRect(bounds.x, bounds.y, bounds.width, bounds.height);
                graphics.setColor(color);
                int dash = gap > 0 ? gap : bounds.width;
                for (int x = 0; x + dash <= bounds.width && dash > 0; x += dash + gap) {
                    graphics.fillRect(bounds.x + x, bounds.y + bounds.height - thickness, dash, thickness);
                }
            }
        };
    }

    String getLabel() {
        return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT);
    }
}
