// Package acceptance holds only tests. They use the jatlas binary as a user would,
// on the small builds in testdata/projects, and take the real Maven or Gradle as
// the judge.
package acceptance
