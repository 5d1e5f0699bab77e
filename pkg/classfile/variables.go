package classfile

// ParameterName returns the name of the parameter that is in a local variable's slot
// when the code starts. It is 0 unless the compiler wrote a table of local variables.
func (code *Code) ParameterName(slot int) Index {
	if !code.attributes.present() {
		return 0
	}
	const rowSize = 10
	c := code.class
	r := c.open(code.attributes)
	for n := r.u2(); n > 0 && r.ok(); n-- {
		name, body := r.attribute()
		if string(name) != "LocalVariableTable" {
			continue
		}
		for rows := body.table(rowSize); rows.pos < rows.end; rows.pos += rowSize {
			if c.u2(rows.pos) == 0 && c.u2(rows.pos+8) == slot {
				return Index(c.u2(rows.pos + 4))
			}
		}
	}
	return 0
}
