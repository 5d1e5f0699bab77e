package oracle;

import java.util.List;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.io.support.ResourcePropertySource;
import org.springframework.web.context.WebApplicationContext;
import org.springframework.web.servlet.config.annotation.PathMatchConfigurer;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/** Prints the routes that Spring MVC serves for a package. */
public class Routes {
    public static void main(String[] args) throws Exception {
        try (ConfigurableApplicationContext context = start(args[0])) {
            print(context);
        }
    }

    static void print(ConfigurableApplicationContext context) {
        // A servlet context is of javax or of jakarta, so no signature names it.
        Object base = context instanceof WebApplicationContext ? new BeanWrapperImpl(context).getPropertyValue("servletContext.contextPath") : "";
        var mapping = context.getBean("requestMappingHandlerMapping", RequestMappingHandlerMapping.class);
        mapping.getHandlerMethods().forEach((info, handler) -> {
            if (!Beans.isOwn(handler.getBeanType())) {
                return;
            }
            var verbs = info.getMethodsCondition().getMethods();
            for (Object verb : verbs.isEmpty() ? List.of("ANY") : verbs) {
                for (String path : info.getPatternValues()) {
                    if (!path.isEmpty()) { // it comes with "/"
                        System.out.println("http " + Names.id(handler.getMethod()) + " " + verb + " " + base + path);
                    }
                }
            }
        });
    }

    private static ConfigurableApplicationContext start(String name) throws Exception {
        var context = new AnnotationConfigApplicationContext();
        context.scan(name);
        if (Routes.class.getResource("/application.properties") != null) {
            context.getEnvironment().getPropertySources().addLast(new ResourcePropertySource("classpath:application.properties"));
        }
        context.registerBean("requestMappingHandlerMapping", RequestMappingHandlerMapping.class, () -> {
            var mapping = new RequestMappingHandlerMapping();
            new PathMatchConfigurer() {{
                context.getBeansOfType(WebMvcConfigurer.class).values().forEach(configurer -> configurer.configurePathMatch(this));
                if (getPathPrefixes() != null) {
                    mapping.setPathPrefixes(getPathPrefixes());
                }
            }};
            return mapping;
        });
        context.refresh();
        return context;
    }
}
