package notes_test

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"log"

	"notesmcp/notes"
)

//go:embed testdata/handbook
var handbook embed.FS

// Notes built into the program are searched and read with no disk and no cache.
func ExampleOpenFS() {
	folder, err := fs.Sub(handbook, "testdata/handbook")
	if err != nil {
		log.Fatal(err)
	}
	nb, err := notes.OpenFS(folder, notes.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer nb.Close()

	found, err := nb.Search(context.Background(), notes.Query{Text: "how do I get a sheet out?"})
	if err != nil {
		log.Fatal(err)
	}
	hit := found.Hits[0]
	fmt.Printf("%s:%d: %s\n", hit.Path, hit.Snippets[0].Line, hit.Snippets[0].Mark("[", "]"))

	section, err := nb.Section(context.Background(), hit.Path, hit.Snippets[0].Heading)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(section.Text)
	// Output:
	// printer.md:5: Open the rear door and pull the [sheet] straight [out].
	// ## Paper jams
	//
	// Open the rear door and pull the sheet straight out.
}
