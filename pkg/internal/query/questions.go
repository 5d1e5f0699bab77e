package query

// Questions lists every question, in the order in which help and the panel show them.
func Questions() []Entry {
	return []Entry{
		entry(Search{}),
		entry(Source{}),
		entry(Describe{}),
		entry(Methods{}),
		entry(References{}),
		entry(Calls{}),
		entry(Path{}),
		entry(EntryPoints{}),
		entry(Diagnostics{}),
		entry(Rename{}),
		entry(Impact{}),
		entry(Check{}),
		entry(Upgrade{}),
		entry(Scan{}),
		entry(Status{}),
		entry(Stop{}),
		entry(Clean{}),
		entry(Restart{}),
		entry(Related{}),
		entry(Browse{}),
		entry(File{}),
	}
}
