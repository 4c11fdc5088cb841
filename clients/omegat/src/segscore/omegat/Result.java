package segscore.omegat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The daemon's result for one segment. */
final class Result {
    /** Null when the segment was skipped. */
    final Double score;
    final String grade;
    final Double seconds;
    final String error;
    final String model;
    /** Whether it is from the model for typing, and the default model may score it differently. */
    boolean isProvisional;
    final List<Highlight> highlights = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();

    Result(Map<?, ?> json) {
        score = (Double) json.get("score");
        grade = (String) json.get("grade");
        seconds = (Double) json.get("seconds");
        error = (String) json.get("error");
        model = ((String) json.get("model")).intern();
        for (Object highlight : (List<?>) json.get("highlights")) {
            highlights.add(new Highlight((Map<?, ?>) highlight));
        }
        for (Object warning : (List<?>) json.get("warnings")) {
            warnings.add((String) warning);
        }
    }

    boolean isWeak(int threshold) {
        return (score != null && score < threshold)
                || highlights.stream().anyMatch(highlight -> highlight.severity != Severity.MINOR);
    }
}
