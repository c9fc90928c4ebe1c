// Package folder is the only way from the notebook to its files. It decides
// what is served, keeps every access inside the folder, and says what has
// changed.
//
// One rule, in rule.go, judges a path by its name. A path that holds a symbolic
// link is judged twice, as written and as resolved, and is then opened by its
// resolved name through an [os.Root], so that a link swapped in meanwhile still
// cannot lead outside.
//
// A caller stays up to date like this:
//
//	paths, err := f.Changes() // "." at first, then only what was touched
//	for _, path := range paths {
//		files, skipped, err := f.Scan(ctx, path) // all that is now at or under path
//		...
//	}
//
// Comparing what Scan returns is the truth. The watcher only narrows what has
// to be scanned, and wherever it could miss a change, Changes answers ".".
//
// Paths are relative to the folder and separated by slashes on every system.
package folder
