package segscore.omegat;

import java.awt.Component;
import java.awt.GridLayout;
import javax.swing.JComponent;
import javax.swing.JLabel;
import javax.swing.JOptionPane;
import javax.swing.JPanel;
import javax.swing.JPasswordField;
import javax.swing.JSpinner;
import javax.swing.JTextField;
import javax.swing.SpinnerNumberModel;

final class SettingsDialog {
    private SettingsDialog() {
    }

    /** Prompts until the settings are valid, and saves them. Returns null if the user cancels. */
    static Settings showDialog(Component window, Settings current) {
        JTextField address = new JTextField(current.address, 36);
        JPasswordField token = new JPasswordField(current.token);
        JSpinner threshold = new JSpinner(new SpinnerNumberModel(current.threshold, 0, 100, 1));
        JLabel errorLabel = new JLabel(" ");
        errorLabel.setForeground(Severity.CRITICAL.color);

        JPanel form = new JPanel(new GridLayout(0, 1));
        add(form, "Address of the daemon:", 'A', address);
        add(form, "Token, if the daemon has one:", 'T', token);
        add(form, "A segment is weak below a score of:", 'W', threshold);
        form.add(errorLabel);

        while (JOptionPane.showConfirmDialog(window, form, "Segscore Settings",
                JOptionPane.OK_CANCEL_OPTION, JOptionPane.PLAIN_MESSAGE) == JOptionPane.OK_OPTION) {
            Settings newSettings = new Settings(
                    address.getText(), new String(token.getPassword()), (Integer) threshold.getValue());
            try {
                newSettings.buildScoreUrl();
                newSettings.save();
                return newSettings;
            } catch (PluginException error) {
                errorLabel.setText(error.getMessage());
            }
        }
        return null;
    }

    private static void add(JPanel form, String name, char mnemonic, JComponent field) {
        JLabel label = new JLabel(name);
        label.setDisplayedMnemonic(mnemonic);
        label.setLabelFor(field);
        form.add(label);
        form.add(field);
    }
}
