package framework

import (
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

// MayReflect reports whether a call, as a classpath resolves it, hands an object
// or a class to a library that may read or set its properties. A library that
// is not known here may.
func MayReflect(cp *graph.Classpath, ref segment.Ref) bool {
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
