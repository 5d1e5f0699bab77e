package oracle;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.stream.Collectors;

final class Names {
    private Names() {}

    static String id(Method method) {
        return method.getDeclaringClass().getName() + "#" + method.getName()
                + Arrays.stream(method.getParameterTypes()).map(Class::getTypeName).collect(Collectors.joining(",", "(", ")"));
    }
}
