import java.io.File;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/** Calls run() of each top-level class of the package app, and prints its name and the linkage error, or "ok". */
public class Run {
	public static void main(String[] arguments) throws Throwable {
		for (String file : new File(arguments[0], "app").list()) {
			if (!file.endsWith(".class") || file.contains("$")) continue;
			String name = file.substring(0, file.indexOf('.')), outcome = "ok";
			try {
				Method run = Class.forName("app." + name).getDeclaredMethod("run");
				run.setAccessible(true);
				try {
					run.invoke(null);
				} catch (InvocationTargetException e) {
					throw e.getCause();
				}
			} catch (LinkageError e) {
				outcome = e.getClass().getSimpleName();
			}
			System.out.println(name + " " + outcome);
		}
	}
}
