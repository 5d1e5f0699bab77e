package rules

// dangling reports the names outside Java, as in XML, for classes and members that do not exist.
func (c *checker) dangling() {
	for _, d := range c.state.Graph.Model().Dangling() {
		at, _ := c.state.LocateDangling(d)
		from := at.File
		if d.Place.Method.Valid() {
			from = d.Place.Method.ID()
		} else if d.Place.Type.Valid() {
			from = d.Place.Type.Name()
		}
		c.Findings = append(c.Findings, Finding{Rule: Linkage, Message: d.Message, From: from, To: d.Name, Type: d.Place.Type, Method: d.Place.Method, At: at})
	}
}

// wiringRules are the checks of "wiring = true". Each adds its findings.
var wiringRules = []func(*checker){}
