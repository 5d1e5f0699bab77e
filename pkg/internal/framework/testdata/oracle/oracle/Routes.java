package oracle;

import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/** Prints the routes that Spring MVC serves for a Boot application, given its class, or for a package. */
public class Routes {
    public static void main(String[] args) throws Exception {
        try (ConfigurableApplicationContext context = start(args[0])) {
            var mapping = context.getBean("requestMappingHandlerMapping", RequestMappingHandlerMapping.class);
            mapping.getHandlerMethods().forEach((info, handler) -> {
                if (handler.getBeanType().getName().startsWith("org.springframework.")) {
                    return;
                }
                var verbs = info.getMethodsCondition().getMethods();
                for (Object verb : verbs.isEmpty() ? List.of("ANY") : verbs) {
                    for (String path : info.getPatternValues()) {
                        if (!path.isEmpty()) { // it comes with "/"
                            System.out.println("http " + Names.id(handler.getMethod()) + " " + verb + " " + path);
                        }
                    }
                }
            });
        }
    }

    private static ConfigurableApplicationContext start(String name) throws Exception {
        if (name.endsWith("Application")) {
            return SpringApplication.run(Class.forName(name), "--server.address=127.0.0.1", "--server.port=0");
        }
        var context = new AnnotationConfigApplicationContext();
        context.scan(name);
        context.registerBean("requestMappingHandlerMapping", RequestMappingHandlerMapping.class);
        context.refresh();
        return context;
    }
}
