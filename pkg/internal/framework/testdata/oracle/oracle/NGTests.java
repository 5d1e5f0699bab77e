package oracle;

import java.util.List;
import org.testng.ITestListener;
import org.testng.ITestResult;
import org.testng.TestNG;
import org.testng.xml.XmlPackage;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/** Prints the tests that TestNG runs in a package. */
public class NGTests {
    public static void main(String[] args) {
        XmlSuite suite = new XmlSuite();
        new XmlTest(suite).setXmlPackages(List.of(new XmlPackage(args[0])));
        TestNG testng = new TestNG(false);
        testng.setXmlSuites(List.of(suite));
        testng.addListener(new ITestListener() {
            @Override
            public void onTestStart(ITestResult result) {
                System.out.println("runs " + result.getTestClass().getName() + "#" + result.getName());
            }
        });
        testng.run();
    }
}
