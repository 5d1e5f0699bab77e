// Package graph says what a program's code can run, and what can run it.
//
// A graph is sound if it has an edge for every call that can happen, and precise
// as far as it has no edge for a call that cannot. This one aims to be sound
// first. It does not see classes made at run time, native code, the JDK's method
// bodies, or reflection on names that are not constant; [Gaps] says what a
// question met of those. A call that names a JDK type is dispatched only under
// [Options.Wide], since it would lead almost everywhere. [Precision] is the choice
// of how many other calls that cannot happen are kept.
//
// A root is one classpath entry, made of units. A classpath is the order in which
// one module sees roots. A [Snapshot] is all of a project's roots and classpaths at
// one moment; it is immutable and safe for concurrent use.
//
// A [Node] is a method, a lambda's body, or a thing with only a name, such as an
// SQL statement. An [Edge] joins two nodes at one site. Edges come from
// instructions, and from the links that a [Framework] declares between any two
// nodes. A [Use] is only that one class names another.
//
// No edge is stored. A [Walker] works them out for one question, and loads only the
// units that can matter. One piece of code makes the edges of both directions, so
// an edge between nodes in scope that [Walker.Callees] returns is among the
// [Walker.Callers] of its other end.
package graph
