package segscore.omegat;

import org.omegat.core.Core;
import org.omegat.core.data.ProjectProperties;

/** A source and its target, in the languages of the open project. */
final class Segment {
    final TaggedText source;
    final TaggedText target;
    /** The segment as it is sent. Equal messages have equal results, so it is also the cache's key. */
    final String json;

    private Segment(ProjectProperties project, String displayedSource, String displayedTarget) {
        source = new TaggedText(displayedSource);
        target = new TaggedText(displayedTarget);
        json = "{\"source\":" + Json.quote(source.getPlainText())
                + ",\"target\":" + Json.quote(target.getPlainText())
                + ",\"source_lang\":" + Json.quote(project.getSourceLanguage().getLanguage())
                + ",\"target_lang\":" + Json.quote(project.getTargetLanguage().getLanguage())
                + ",\"source_codes\":" + source.codesJson
                + ",\"target_codes\":" + target.codesJson + "}";
    }

    /** Returns null if the target is empty, or if the project was closed during a background task. */
    static Segment of(String displayedSource, String displayedTarget) {
        ProjectProperties project = Core.getProject().getProjectProperties();
        boolean missing = project == null || displayedTarget == null || displayedTarget.trim().isEmpty();
        return missing ? null : new Segment(project, displayedSource, displayedTarget);
    }

    TaggedText getSide(Highlight highlight) {
        return highlight.inSource ? source : target;
    }
}
