package oracle;

import graphql.schema.FieldCoordinates;
import graphql.schema.GraphQLObjectType;
import graphql.schema.GraphQLSchema;
import graphql.schema.PropertyDataFetcher;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Statement;
import java.util.Arrays;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ClassUtils;

/**
 * Starts a Boot application on loopback, and prints its routes, its beans and its port. Until its
 * input ends, it then prints each statement that the database runs, after the methods on the stack.
 */
public class Serve {
    public static void main(String[] args) throws Exception {
        var application = new SpringApplication(Class.forName(args[0]));
        System.setProperty("server.address", "127.0.0.1");
        System.setProperty("server.port", "0");
        application.addInitializers(context -> context.getBeanFactory().addBeanPostProcessor(new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                return bean instanceof DataSource ? watched(bean, DataSource.class, null) : bean;
            }
        }));
        try (var context = application.run(Arrays.copyOfRange(args, 1, args.length))) {
            Routes.print(context);
            Beans.print(context);
            if (ClassUtils.isPresent("graphql.schema.GraphQLSchema", null)) {
                Fields.print(context);
            }
            System.out.println("port " + context.getEnvironment().getProperty("local.server.port"));
            System.in.readAllBytes();
        }
    }

    private static Object watched(Object target, Class<?> type, String prepared) {
        return Proxy.newProxyInstance(Serve.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> {
            if (method.getName().equals("equals")) {
                return proxy == args[0];
            }
            String sql = args != null && args[0] instanceof String text ? text : prepared;
            Object result;
            try {
                result = method.invoke(target, args);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
            if (sql != null && (method.getName().startsWith("execute") || method.getName().equals("addBatch"))) {
                String stack = StackWalker.getInstance().walk(frames -> frames.map(f -> f.getClassName() + "#" + f.getMethodName()).collect(Collectors.joining(" ")));
                System.out.println("/*SQL " + stack + " */ " + sql.replaceAll("\\s+", " "));
            }
            Class<?> returned = method.getReturnType();
            return returned == Connection.class || Statement.class.isAssignableFrom(returned) ? watched(result, returned, sql) : result;
        });
    }

    /** Prints the fields that have a fetcher of their own. It is a class of its own, so that others need not have GraphQL. */
    private static class Fields {
        static void print(ConfigurableApplicationContext context) {
            var schema = context.getBean(GraphQLSchema.class);
            for (var type : schema.getAllTypesAsList()) {
                if (type instanceof GraphQLObjectType object && !object.getName().startsWith("_")) {
                    for (var field : object.getFieldDefinitions()) {
                        var at = FieldCoordinates.coordinates(object.getName(), field.getName());
                        if (!field.getName().startsWith("_") && !(schema.getCodeRegistry().getDataFetcher(at, field) instanceof PropertyDataFetcher)) {
                            System.out.println("graphql " + at);
                        }
                    }
                }
            }
        }
    }
}
