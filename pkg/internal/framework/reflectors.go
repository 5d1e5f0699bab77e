package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// mayReflect reports whether a call, as a classpath resolves it, hands an object
// or a class to a library that may read or set its properties. A library that
// is not known here may.
func mayReflect(cp *graph.Classpath, ref segment.Ref) bool {
	owner := ref.Owner()
	switch {
	case ref.Name() == "":
		return false
	case hasAnyPrefix(owner, "java.beans.", "javax.xml.bind."):
		return true
	case hasAnyPrefix(owner, "org.assertj.", "org.hamcrest."):
		return hasAnyPrefix(ref.Name(), "extracting", "flatExtracting", "filteredOn", "hasField", "hasNoNull", "usingRecursive",
			"isEqualToComparing", "isEqualToIgnoring", "hasProperty", "samePropertyValuesAs")
	case hasAnyPrefix(owner, "java.", "org.junit.", "junit.", "org.testng.", "org.mockito.", "org.easymock.", "org.slf4j.",
		"org.apache.logging.", "com.google.common.", "kotlin.", "scala.", "org.springframework.context.ApplicationEventPublisher"):
		return false
	}
	params, _, _ := strings.Cut(ref.Descriptor(), ")")
	if !strings.Contains(params, "Ljava/lang/Object;") && !strings.Contains(params, "Ljava/lang/Class;") && !strings.Contains(params, "Type") {
		return false
	}
	t, ok := cp.Type(owner)
	return !ok || t.Origin() == graph.Library
}

// mayEvaluate reports whether a call hands a text to a library that may take it for
// the name of a method, or for an expression.
func mayEvaluate(cp *graph.Classpath, ref segment.Ref) bool {
	owner := ref.Owner()
	params, _, _ := strings.Cut(ref.Descriptor(), ")")
	if !strings.Contains(params, "Ljava/lang/String;") {
		return false
	}
	return hasAnyPrefix(owner, "org.springframework.expression.", "javax.script.", "javax.el.", "jakarta.el.", "javax.management.", "groovy.") || mayReflect(cp, ref) ||
		strings.Contains(strings.ToLower(ref.Name()), "eval") || strings.Contains(owner+ref.Name(), "Expression")
}

// MayBeProperty reports whether a library that maps objects may call m.
func MayBeProperty(m graph.Method) bool {
	return m.Name() == symbol.Constructor || isGetter(m) || isSetter(m) || slices.ContainsFunc(m.Code().Annotations(), func(a segment.Annotation) bool {
		return isBinding(a) || mayCall(m.Type, a.Type) && !knownOnClasses(standard(a.Type)) || hasAnyPrefix(standard(a.Type), jpa, "jakarta.validation.")
	})
}
