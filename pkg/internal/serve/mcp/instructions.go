package mcp

// instructions are read at the start of every conversation, and a client may cut them at
// 2 KB. "jatlas skill" says the same for the command line.
const instructions = `jatlas answers from the compiler and the bytecode of this Java project, its libraries and the JDK, as the files are saved now.

It beats grep for:
- who calls a method or what it calls, through interfaces, lambdas, queues and mappers: traceCalls
- what a route does, or which routes write a table: traceFlow
- uses of a common name, a field's readers or writers, Lombok and XML included: findReferences
- a pasted stack trace, or a type's outline and implementations: describeSymbol
- one method of a long class, or a library's source: getSourceCodeByFQN
- after an edit: getDiagnostics, then runTests; to review a change: analyzeImpact
- a rename, new signature, move or deletion, compiled, as a patch: previewRename, previewRefactoring
Use grep for strings, comments, settings, templates and a name that is rare.

Names: OrderService, OrderService#place, shop.OrderService#place(Order), File.java:31, GET /orders/7, table:orders. An answer gives each path once; then ":12" is in the file before, and "…/" is its folder.

"Incomplete" means that rows may be missing, so do not act on an absence. "still-running": repeat the call. In a project that the user trusts, any tool may run its build, on a private copy; in any other, none does, and answers say "not-trusted".`
