package dev.accrete.core.text;

import static java.util.stream.Collectors.joining;

import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Changes one setting in a person's YAML file, and keeps their comments and the order of the rest. */
public final class YamlEditor {
    private final MappingNode root;
    private final String preamble;

    /** The text must already have passed {@link YamlReader}. */
    public YamlEditor(String text) {
        LoaderOptions options = new LoaderOptions();
        options.setProcessComments(true);
        Node parsed = new Yaml(options).compose(new StringReader(text));
        if (parsed instanceof MappingNode mapping && !mapping.getValue().isEmpty()) {
            root = mapping;
            preamble = "";
        } else {
            root = block();
            preamble = text.lines()
                    .filter(line -> line.contains("#"))
                    .map(line -> line + "\n")
                    .collect(joining());
        }
    }

    public YamlEditor set(List<String> path, Object value) {
        MappingNode parent = parentOf(path);
        String name = path.get(path.size() - 1);
        int index = indexOf(parent, name);
        if (index < 0) {
            parent.getValue().add(new NodeTuple(YamlWriter.node(name), YamlWriter.node(value)));
        } else {
            parent.getValue()
                    .set(index, new NodeTuple(parent.getValue().get(index).getKeyNode(), YamlWriter.node(value)));
        }
        return this;
    }

    public YamlEditor remove(List<String> path) {
        MappingNode parent = parentOf(path);
        int index = indexOf(parent, path.get(path.size() - 1));
        if (index >= 0) {
            parent.getValue().remove(index);
        }
        return this;
    }

    public String text() {
        return preamble + YamlWriter.text(root);
    }

    private MappingNode parentOf(List<String> path) {
        MappingNode parent = root;
        for (String name : path.subList(0, path.size() - 1)) {
            int index = indexOf(parent, name);
            if (index >= 0 && parent.getValue().get(index).getValueNode() instanceof MappingNode existing) {
                parent = existing;
                continue;
            }
            if (index >= 0) {
                parent.getValue().remove(index);
            }
            MappingNode child = block();
            parent.getValue().add(new NodeTuple(YamlWriter.node(name), child));
            parent = child;
        }
        return parent;
    }

    private static int indexOf(MappingNode mapping, String name) {
        for (int i = 0; i < mapping.getValue().size(); i++) {
            if (mapping.getValue().get(i).getKeyNode() instanceof ScalarNode key
                    && key.getValue().equalsIgnoreCase(name)) {
                return i;
            }
        }
        return -1;
    }

    private static MappingNode block() {
        return new MappingNode(Tag.MAP, new ArrayList<>(), DumperOptions.FlowStyle.BLOCK);
    }
}
