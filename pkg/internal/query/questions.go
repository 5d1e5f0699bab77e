package query

// Questions lists every question, in the order in which help and the panel show them.
func Questions() []Registration {
	return []Registration{
		register(Search{}),
		register(Source{}),
		register(Describe{}),
		register(Methods{}),
		register(References{}),
		register(Calls{}),
		register(Path{}),
		register(EntryPoints{}),
		register(Flow{}),
		register(Overview{}),
		register(Diagnostics{}),
		register(Rename{}),
		register(Signature{}),
		register(Move{}),
		register(Delete{}),
		register(Fix{}),
		register(Impact{}),
		register(RunTests{}),
		register(Check{}),
		register(Upgrade{}),
		register(Skill{}),
		register(Scan{}),
		register(Status{}),
		register(Stop{}),
		register(Clean{}),
		register(Restart{}),
		register(Related{}),
		register(Browse{}),
		register(File{}),
		register(Map{}),
		register(Log{}),
	}
}
