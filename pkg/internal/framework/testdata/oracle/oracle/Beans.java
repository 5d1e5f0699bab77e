package oracle;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.TreeSet;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.aspectj.AbstractAspectJAdvice;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.util.ClassUtils;

/** Prints a running context's own beans, what each is given, and the advice around their methods. */
public class Beans {
    public static void main(String[] args) throws Exception {
        try (var context = new AnnotationConfigApplicationContext(Class.forName(args[0]))) {
            print(context);
        }
    }

    static void print(ConfigurableApplicationContext context) {
        var factory = context.getBeanFactory();
        var lines = new TreeSet<String>();
        for (String name : factory.getBeanDefinitionNames()) {
            if (!isOwn(factory, name)) {
                continue;
            }
            lines.add("defines bean:" + name);
            Object bean = factory.getBean(name);
            for (String given : factory.getDependenciesForBean(name)) {
                if (isOwn(factory, given) && !given.equals(factory.getBeanDefinition(name).getFactoryBeanName())) {
                    lines.add("injects bean:" + name + " bean:" + given);
                }
            }
            if (bean instanceof Advised proxy) {
                addAdvice(proxy, AopUtils.getTargetClass(bean), lines);
            }
        }
        lines.forEach(System.out::println);
    }

    /** A bean is the project's if its class, or that of its factory method, is in a class folder. */
    private static boolean isOwn(ConfigurableListableBeanFactory factory, String name) {
        if (!factory.containsBeanDefinition(name)) {
            return false;
        }
        String maker = factory.getBeanDefinition(name).getFactoryBeanName();
        Class<?> type = factory.getType(maker == null ? name : maker);
        if (type == null) {
            return false;
        }
        return isOwn(java.lang.reflect.Proxy.isProxyClass(type) ? type.getInterfaces()[0] : ClassUtils.getUserClass(type));
    }

    static boolean isOwn(Class<?> type) {
        var source = type.getProtectionDomain().getCodeSource();
        return source != null && source.getLocation().getPath().endsWith("/");
    }

    private static void addAdvice(Advised proxy, Class<?> target, TreeSet<String> lines) {
        for (var advisor : proxy.getAdvisors()) {
            if (advisor instanceof PointcutAdvisor cut && advisor.getAdvice() instanceof AbstractAspectJAdvice advice) {
                for (Method m : target.getDeclaredMethods()) {
                    boolean reachable = (m.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL)) == 0 && !m.isSynthetic();
                    if (reachable && cut.getPointcut().getMethodMatcher().matches(m, target)) {
                        lines.add("around " + Names.id(m) + " " + Names.id(advice.getAspectJAdviceMethod()));
                    }
                }
            }
        }
    }
}
