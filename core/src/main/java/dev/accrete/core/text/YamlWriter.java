package dev.accrete.core.text;

import java.io.StringWriter;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** Writes YAML for diffs: each item of a list is one line, so a new column is one added line. */
public final class YamlWriter {
    private YamlWriter() {}

    public static String write(String comment, Object value) {
        Object document = YamlReader.MAPPER.convertValue(value, Object.class);
        return "# " + comment + "\n" + PlainYaml.of(document).orElseGet(() -> text(node(document)));
    }

    static Node node(Object value) {
        Node node = yaml().represent(YamlReader.MAPPER.convertValue(value, Object.class));
        style(node, false);
        return node;
    }

    static String text(Node node) {
        StringWriter text = new StringWriter();
        yaml().serialize(node, text);
        return text.toString();
    }

    private static void style(Node node, boolean inList) {
        if (node instanceof MappingNode mapping) {
            mapping.setFlowStyle(inList ? DumperOptions.FlowStyle.FLOW : DumperOptions.FlowStyle.BLOCK);
            mapping.getValue().forEach(entry -> style(entry.getValueNode(), inList));
        } else if (node instanceof SequenceNode list) {
            boolean plain = list.getValue().stream().allMatch(ScalarNode.class::isInstance);
            list.setFlowStyle(plain ? DumperOptions.FlowStyle.FLOW : DumperOptions.FlowStyle.BLOCK);
            list.getValue().forEach(item -> style(item, true));
        }
    }

    private static Yaml yaml() {
        DumperOptions options = new DumperOptions();
        options.setSplitLines(false);
        options.setIndicatorIndent(2);
        options.setIndentWithIndicator(true);
        options.setProcessComments(true);
        options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
        return new Yaml(options);
    }
}
