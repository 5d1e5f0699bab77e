package jatlas.maven;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.maven.model.Plugin;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** A copy of a plugin's configuration, with its expressions evaluated on demand. */
final class Configuration {
    private static final Pattern OUTPUT = Pattern.compile("(?i).*(output|generated|dest|target|build|work|temp|stub).*|todir|tofile|d");

    final Xpp3Dom dom;
    private final Module module;
    private final PluginParameterExpressionEvaluator evaluator;

    Configuration(Module module, Object dom) {
        this(module, dom, new MojoExecution(new Plugin(), null, null));
    }

    /** The module must be the session's current project. */
    Configuration(Module module, Object dom, MojoExecution execution) {
        this.module = module;
        this.dom = dom == null ? new Xpp3Dom("configuration") : new Xpp3Dom((Xpp3Dom) dom);
        evaluator = new PluginParameterExpressionEvaluator(Reactor.session, execution);
    }

    private Object evaluate(String expression) {
        try {
            return expression == null || !expression.contains("${") ? expression : evaluator.evaluate(expression);
        } catch (ExpressionEvaluationException | RuntimeException e) {
            return null; // Maven reports it if the plugin runs.
        }
    }

    private Object value(Xpp3Dom node) {
        Object value = evaluate(node.getValue());
        return value != null || node.getChildCount() > 0 ? value : evaluate(node.getAttribute("default-value"));
    }

    private static boolean isText(Object value) {
        return value instanceof String || value instanceof File || value instanceof Path;
    }

    /** Returns the texts of a parameter or, if it has none, that of a property. */
    List<String> list(String parameter, String property) {
        List<String> texts = new ArrayList<>();
        if (dom.getChild(parameter) != null) {
            collect(dom.getChild(parameter), false, texts);
        }
        if (texts.isEmpty() && property != null) {
            add(evaluate("${" + property + "}"), texts);
        }
        return texts;
    }

    /** Returns the first text of {@link #list}, or null. */
    String text(String parameter, String property) {
        List<String> texts = list(parameter, property);
        return texts.isEmpty() ? null : texts.get(0);
    }

    boolean isSet(String parameter, String property) {
        return Boolean.parseBoolean(text(parameter, property));
    }

    /** Returns every text in the configuration, those of attributes too. */
    List<String> texts() {
        List<String> texts = new ArrayList<>();
        collect(dom, true, texts);
        return texts;
    }

    private void collect(Xpp3Dom node, boolean attributes, List<String> texts) {
        add(value(node), texts);
        for (String name : node.getAttributeNames()) {
            if (attributes && !name.matches("default-value|implementation|combine\\..*")) {
                add(evaluate(node.getAttribute(name)), texts);
            }
        }
        for (Xpp3Dom child : node.getChildren()) {
            collect(child, attributes, texts);
        }
    }

    private static void add(Object value, List<String> texts) {
        if (value instanceof Collection) {
            ((Collection<?>) value).forEach(element -> add(element, texts));
        } else if (isText(value) && !value.toString().trim().isEmpty()) {
            texts.add(value.toString().trim());
        }
    }

    void set(String parameter, String value) {
        remove(parameter);
        Xpp3Dom child = new Xpp3Dom(parameter);
        child.setValue(value);
        dom.addChild(child);
    }

    /** Reports whether the parameter was there. */
    boolean remove(String parameter) {
        for (int i = 0; i < dom.getChildCount(); i++) {
            if (dom.getChild(i).getName().equals(parameter)) {
                dom.removeChild(i);
                return true;
            }
        }
        return false;
    }

    /** Points outputs, and paths into the checkout, at the mirror. */
    void redirect() {
        redirect(dom);
    }

    private void redirect(Xpp3Dom node) {
        String moved = moved(node.getName(), value(node));
        if (moved != null) {
            node.setValue(moved);
        }
        for (String name : node.getAttributeNames()) {
            moved = name.equals("default-value") ? null : moved(name, node.getAttribute(name));
            if (moved != null) {
                node.setAttribute(name, moved);
            }
        }
        for (Xpp3Dom child : node.getChildren()) {
            redirect(child);
        }
    }

    /** Returns what to put in place of a value, or null. */
    private String moved(String name, Object value) {
        if (!isText(value)) {
            return null;
        }
        String text = Mirror.redirect(value.toString());
        Path path = Mirror.path(module.project, text);
        // A relative path stays in the mirror, and a short absolute one may be a URL's.
        if (path != null && !Mirror.holds(path) && path.getNameCount() > 1 && OUTPUT.matcher(name).matches()
                && path.getRoot().resolve(path.getName(0)).toFile().isDirectory() && !name.matches("(?i).*(executable|home)")) {
            text = Mirror.confine(path).toString();
        }
        return text.equals(value.toString()) ? null : text;
    }
}
