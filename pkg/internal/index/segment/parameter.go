package segment

import "jatlas/pkg/internal/java/symbol"

// ParameterName returns the name of the i-th parameter, from 0, or "" if the class
// file does not have it. It reads the class file again.
func (m Method) ParameterName(i int) string {
	tracer, ok := m.Class().Tracer()
	if !ok || m.Index() >= len(tracer.file.Methods) {
		return ""
	}
	file, slot := &tracer.file, 1
	if m.Flags().Has(Static) {
		slot = 0
	}
	for _, before := range symbol.Params(m.Descriptor())[:i] {
		if slot++; before == "long" || before == "double" {
			slot++
		}
	}
	code, _ := file.Code(&file.Methods[m.Index()])
	if name := code.ParameterName(slot); name != 0 {
		return string(file.UTF8(name))
	}
	return ""
}
