package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
)

// A toolCall is one call, with patterns that its result must and must not match.
type toolCall struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
	want      []string
	never     string
	isError   bool
}

func call(tool, arguments string, want ...string) toolCall {
	return toolCall{Name: tool, Arguments: json.RawMessage(arguments), want: want, never: "Incomplete"}
}

func (c toolCall) without(pattern string) toolCall {
	c.never += "|" + pattern
	return c
}

func (c toolCall) failing() toolCall {
	c.isError = true
	return c
}

// A clientPlan is the argument of testdata/client.mjs.
type clientPlan struct {
	URL      string     `json:"url"`
	Command  string     `json:"command"`
	Args     []string   `json:"args"`
	Revision string     `json:"revision"`
	Calls    []toolCall `json:"calls"`
}

func runClient(t *testing.T, plan clientPlan) {
	t.Helper()
	argument, err := json.Marshal(plan)
	fixture.Check(t, err)
	script, err := filepath.Abs(filepath.Join("testdata", "client.mjs"))
	fixture.Check(t, err)
	node := fixture.Node(t, fixture.NodeModules(t, "@modelcontextprotocol/client@2.6.0"), "node", script, string(argument))
	node.Env = append(node.Env, testEnvironment(t)...)
	var log bytes.Buffer
	node.Stderr = &log
	out, err := node.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &log)
	}
	var got struct {
		Revision, Instructions string
		Tools                  []string
		Results                []struct {
			Text    string
			IsError bool
		}
	}
	fixture.Check(t, json.Unmarshal(out, &got))
	if len(got.Tools) != 16 || !strings.Contains(got.Instructions, "traceCalls") || plan.Revision != "" && got.Revision != plan.Revision {
		t.Errorf("revision %s, tools %v, instructions %q", got.Revision, got.Tools, got.Instructions)
	}
	for i, c := range plan.Calls {
		result := got.Results[i]
		var faults []string
		for _, pattern := range c.want {
			if !regexp.MustCompile(pattern).MatchString(result.Text) {
				faults = append(faults, "lacks "+pattern)
			}
		}
		if found := regexp.MustCompile(c.never).FindString(result.Text); found != "" {
			faults = append(faults, "has "+found)
		}
		if faults != nil || result.IsError != c.isError {
			t.Errorf("%s %s: isError is %t, and it %s:\n%s", c.Name, c.Arguments, result.IsError, strings.Join(faults, "; "), result.Text)
		}
	}
}

// serve runs "jatlas serve" until the test ends, and returns its MCP endpoint.
func serve(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), fixture.Binary(t), append([]string{"serve", "--json", "--port", "0"}, args...)...)
	cmd.Env = append(os.Environ(), testEnvironment(t)...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	var log bytes.Buffer
	cmd.Stderr = &log
	stdout, err := cmd.StdoutPipe()
	fixture.Check(t, err)
	fixture.Check(t, cmd.Start())
	t.Cleanup(func() {
		if _ = cmd.Wait(); !cmd.ProcessState.Success() {
			t.Errorf("after an interrupt, serve ended with %v:\n%s", cmd.ProcessState, &log)
		}
	})
	var listening serving
	fixture.Check(t, json.NewDecoder(stdout).Decode(&listening))
	return listening.URL + "/mcp"
}

// overBothTransports makes the calls in the session-based and the sessionless
// revisions of the protocol. The first server imports the project.
func overBothTransports(t *testing.T, project string, calls []toolCall) {
	t.Run("http", func(t *testing.T) {
		url := serve(t, project)
		runClient(t, clientPlan{URL: url, Calls: calls})
		runClient(t, clientPlan{URL: url, Calls: calls, Revision: "2026-07-28"})
	})
	t.Run("stdio", func(t *testing.T) {
		plan := clientPlan{Command: fixture.Binary(t), Args: []string{"mcp", project}, Calls: calls}
		runClient(t, plan)
		plan.Calls, plan.Revision = calls[:1], "2026-07-28"
		runClient(t, plan)
	})
}

func readArrayList() toolCall {
	return call("getSourceCodeByFQN", `{"fullyQualifiedName": "java.util.ArrayList", "methodNames": ["add"], "wait": true}`,
		`^// java.util.ArrayList\n// File: .+\n\n`, `Appends the specified element`, `public boolean add\(E e\)`, `public void add\(int index, E element\)`,
	).without(`boolean addAll\(|decompiled`)
}

func TestOfficialClientOnShop(t *testing.T) {
	overBothTransports(t, fixture.Sample(t, "shop"), []toolCall{
		call("searchJavaTypes", `{"name": "Order", "wait": true}`,
			`^Found \d+ type\(s\) matching "Order":\n\n── Project Sources \(1\) ──\n  \[src\] Class shop.Order  \(core/src/main/java/shop/Order.java:\d+\)\n\n── Dependencies / JDK`,
			`\[JAR\] Interface jakarta.persistence.criteria.Order  \(jakarta.persistence:jakarta.persistence-api:[\d.]+\)`).without("OrderService"),
		call("searchJavaTypes", `{"name": "OrderServic"}`, `^No Java types found matching "OrderServic"\.`, `shop.OrderService`),
		readArrayList(),
		call("getSourceCodeByFQN", `{"fullyQualifiedName": "org.springframework.context.ApplicationEventPublisher"}`,
			`public interface ApplicationEventPublisher`, `void publishEvent\(Object \w+\);`),
		call("analyzeCallGraph", `{"command": "callers", "className": "shop.OrderService", "methodName": "place"}`,
			`"totalNodes":1,"nodes":\[{"method":"shop.OrderService:place\(shop.Order\)"`, `"shop.web.OrderController:create\(`, `"complete":true`).without("ReportController"),
		call("traceCalls", `{"symbol": "StockInventory#reserve", "depth": "2", "excludeTests": true}`,
			`\n  ← OrderService#place\(Order\)  core/src/main/java/shop/OrderService.java:28  \[via Inventory\]  inventory.reserve\(.*\n`+
				`    ← OrderController#create\(\S+\)  server/web/src/main/java/shop/web/OrderController.java:28`).without("Test"),
		call("traceCalls", `{"symbol": "OrderService#plac"}`, `^Unknown name`, `place\(`).failing(),
		call("analyzeCallGraph", `{"command": "status"}`, `"scanned":true`, `"dbFileSize":[1-9]`, `"restartCount":0`),
	})
}

func TestOfficialClientOnCommonsLang(t *testing.T) {
	project := fixture.Unpack(t, `-- pom.xml --
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>lang</artifactId>
  <version>1</version>
  <properties>
    <maven.compiler.release>8</maven.compiler.release>
    <project.build.sourceEncoding>ISO-8859-1</project.build.sourceEncoding>
  </properties>
</project>
`)
	sources := fixture.Unzip(t, fixture.Artifact(t, fixture.Lang3+":jar:sources"))
	fixture.Check(t, os.CopyFS(filepath.Join(project, "src", "main", "java"), os.DirFS(sources)))
	overBothTransports(t, project, []toolCall{
		call("searchJavaTypes", `{"name": "StrUtil", "matchMode": "fuzzy", "wait": true}`,
			`\[src\] Class org.apache.commons.lang3.StringUtils  \(src/main/java/org/apache/commons/lang3/StringUtils.java:\d+\)`),
		readArrayList(),
		call("getSourceCodeByFQN", `{"fullyQualifiedName": "StringUtils"}`, `package org.apache.commons.lang3;`, `Left out: \d+ more line\(s\)\. Call again with offset=\d+`),
		call("getSourceCodeByFQN", `{"fullyQualifiedName": "StringUtils", "methodNames": ["isBlank"]}`, `public static boolean isBlank\(final CharSequence cs\)`).without("boolean isNotBlank"),
		call("analyzeCallGraph", `{"command": "callers", "className": "StringUtils", "methodName": "isBlank"}`,
			`"org.apache.commons.lang3.Validate:notBlank\(java.lang.CharSequence,java.lang.String,java.lang.Object\[\]\)"`),
		call("traceCalls", `{"symbol": "MultiBackgroundInitializer#initialize", "depth": 0}`, `BackgroundInitializer\$InitializationTask#call\(\).*via`),
		call("traceCalls", `{"symbol": "FastDatePrinter.TwoDigitYearField#estimateLength"}`, `FastDatePrinter#init\(\).*\[via FastDatePrinter\$Rule\]`),
	})
}

func TestConformance(t *testing.T) {
	project := fixture.Sample(t, "plain")
	url := serve(t, project, "--classes", fixture.Javac(t, filepath.Join(project, "src")))
	suite := filepath.Join(fixture.NodeModules(t, "@modelcontextprotocol/conformance@0.1.16"), "node_modules", ".bin", "conformance")
	for _, scenario := range []string{"server-initialize", "ping", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection"} {
		out := fixture.Output(t, fixture.Node(t, t.TempDir(), "node", suite, "server", "--url", url, "--scenario", scenario))
		if !regexp.MustCompile(`Passed: [1-9]\d*/\d+, 0 failed`).MatchString(out) {
			t.Errorf("%s:\n%s", scenario, out)
		}
	}
}
