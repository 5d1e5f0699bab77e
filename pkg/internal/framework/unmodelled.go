package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// MayCallBecause returns an annotation for which a framework may call m in a way
// that no entry point or link shows, or "". Any annotation that is kept at run time
// counts, unless it is known to be inert: on m, on a parameter, on a method that m
// overrides, or, for a public method, a library's annotation on its class.
func MayCallBecause(m graph.Method) string {
	if !m.Valid() || !own(m.Type) || m.Generated() || m.Type.Is(segment.AnnotationType) {
		return ""
	}
	for _, declared := range append([]graph.Method{m}, m.Overridden()...) {
		if !own(declared.Type) {
			continue
		}
		code := declared.Code()
		onGetter := isGetter(declared) // a validator calls one that has a constraint
		for _, a := range code.Annotations() {
			if mayCall(declared.Type, a.Type) && (onGetter || !isConstraint(declared.Type, a.Type)) {
				return a.Type
			}
		}
		for _, a := range slices.Concat(code.ParameterAnnotations()...) {
			if mayCall(declared.Type, a.Type) && !isConstraint(declared.Type, a.Type) && !hasAnyPrefix(standard(a.Type), inertOnParameters...) {
				return a.Type
			}
		}
	}
	if m.Is(segment.Public) || m.Name() == symbol.Constructor {
		for _, a := range m.Type.Class().Annotations() {
			declaration, found := m.Type.Home().Type(a.Type)
			exposes := m.Name() == symbol.Constructor || !found || !own(declaration)
			if exposes && mayCall(m.Type, a.Type) && !isConstraint(m.Type, a.Type) && !knownOnClasses(standard(a.Type)) {
				return a.Type
			}
		}
	}
	return ""
}

// inert are the annotations that document a method or wrap its calls, and never cause one.
var inert = []string{
	"java.", "jdk.", "kotlin.", "scala.", "groovy.transform.", "lombok.", "org.apiguardian.", "org.jspecify.", "org.jetbrains.annotations.",
	"org.checkerframework.", "com.google.errorprone.", "com.google.common.annotations.", "edu.umd.cs.findbugs.", "net.jcip.", "org.eclipse.jdt.annotation.",
	"org.springframework.lang.", "jakarta.annotation.Nonnull", "jakarta.annotation.Nullable", "jakarta.annotation.CheckFor", "jakarta.annotation.CheckReturnValue",
	"jakarta.annotation.Generated", "jakarta.annotation.processing.", "jakarta.annotation.concurrent.", "jakarta.annotation.security.", "jakarta.annotation.Parameters",
	"io.swagger.", "org.springdoc.", "io.micrometer.core.annotation.", "io.micrometer.observation.annotation.", "io.github.resilience4j.",
	"org.springframework.transaction.annotation.", "jakarta.transaction.Transactional", "org.springframework.cache.annotation.",
	"org.springframework.scheduling.annotation.Async", "org.springframework.retry.annotation.Retryable", "org.springframework.security.access.",
	"org.springframework.validation.annotation.", "jakarta.validation.Valid", "org.springframework.core.annotation.",
	"org.apache.ibatis.annotations.", springData + "jpa.repository.", springData + "repository.query.",
	"com.fasterxml.jackson.annotation.JsonIgnore", "jakarta.persistence.Transient", "org.aspectj.lang.annotation.Pointcut",
	// These are modelled whole: where they make no entry point, nothing is called.
	"org.springframework.scheduling.annotation.Schedule", "org.junit.jupiter.api.", "org.junit.Test", "org.junit.Ignore",
}

var inertOnParameters = []string{springWeb, "org.springframework.beans.factory.annotation.", "org.springframework.format.", "jakarta.inject.",
	"org.springframework.security.core.annotation.", "org.springframework.context.annotation."}

// knownOnClasses reports whether what an annotation makes a framework call on its class is modelled.
func knownOnClasses(name string) bool {
	return hasAnyPrefix(name, stereotype, springWeb, "org.springframework.context.", "org.springframework.boot.", "org.springframework.test.",
		"org.springframework.beans.", "org.springframework.security.", "org.springframework.cloud.", "org.springframework.scheduling.", springData,
		"org.springframework.kafka.", "org.springframework.amqp.", "org.mybatis.spring.", "springfox.", "com.baomidou.mybatisplus.", "org.aspectj.", "org.hibernate.annotations.",
		"jakarta.persistence.", "jakarta.inject.", "jakarta.enterprise.", "jakarta.servlet.", "jakarta.ws.rs.", "jakarta.xml.bind.", "jakarta.annotation.", "jakarta.websocket.",
		"com.fasterxml.jackson.", "tools.jackson.", "com.google.gson.", "org.junit.", "org.testng.", "org.mockito.", "org.openjdk.jmh.") ||
		strings.HasPrefix(name, "org.springframework.") && strings.HasPrefix(symbol.SimpleName(name), "Enable")
}

// mayCall takes an annotation whose class is missing for one that is kept at run time.
func mayCall(from graph.Type, name string) bool {
	if hasAnyPrefix(standard(name), inert...) && name != "java.beans.ConstructorProperties" {
		return false
	}
	declaration, ok := from.Home().Type(name)
	return !ok || slices.ContainsFunc(declaration.Class().Annotations(), func(a segment.Annotation) bool {
		return a.Type == "java.lang.annotation.Retention" && a.Elements["value"].Text == "RUNTIME"
	})
}

const constraint = "jakarta.validation.Constraint"

func isConstraint(from graph.Type, name string) bool {
	if hasAnyPrefix(standard(name), "jakarta.validation.constraints.", "org.hibernate.validator.constraints.") {
		return true
	}
	declaration, ok := from.Home().Type(name)
	return ok && slices.ContainsFunc(declaration.Class().Annotations(), func(a segment.Annotation) bool { return standard(a.Type) == constraint })
}

// annotated adds the classes with methods that a framework may call for a reason
// that is not modelled. That framework may also construct them.
func (r *registry) annotated(types []graph.Type) {
	for _, t := range types {
		if t.Is(segment.AnnotationType) || !slices.ContainsFunc(t.Ancestors(), func(super graph.Type) bool { return own(super) && super.Class().IsAnnotated() }) {
			continue
		}
		var called []graph.Method
		for m := range t.Methods() {
			if !m.Is(segment.Abstract) && len(r.Model().EntryPointsOf(m)) == 0 && MayCallBecause(m) != "" {
				called = append(called, m)
			}
		}
		if _, known := r.index[t]; !known && slices.ContainsFunc(called, func(m graph.Method) bool { return !m.Is(segment.Static) }) {
			called = append(called, constructors(t)...)
		}
		if len(called) > 0 {
			r.add(t, Annotated, called...)
		}
	}
}
