package unpack

import (
	"flag"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"ferry/internal/content"
)

func TestMain(m *testing.M) {
	check(flag.Set("rapid.seed", "1")) // the command line, parsed later, may give another
	os.Exit(m.Run())
}

// Few names, so that members collide, link to each other and pass through links.
var randomItem = rapid.Custom(func(t *rapid.T) item {
	join := func(parts ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 3), func(p []string) string { return strings.Join(p, "/") })
	}
	name := join("a", "b", "c", "d").Draw(t, "name")
	switch rapid.IntRange(0, 5).Draw(t, "kind") {
	case 0, 1:
		return file(name, rapid.StringN(0, 3, -1).Draw(t, "text"))
	case 2:
		return program(name, path.Base(name))
	case 3:
		return dir(name)
	case 4:
		return hardLink(name, join("a", "b").Draw(t, "target"))
	default:
		return symlink(name, join("a", "..", "b", ".").Draw(t, "target"))
	}
})

func TestAnyTwoArchivesStayInsideAndCommute(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		blobs := map[string][]byte{}
		for _, name := range []string{"x", "y"} {
			blobs[name] = gzipped(tarOf(rapid.SliceOfN(randomItem, 1, 4).Draw(t, name)...))
		}
		placeBoth := func(order ...string) map[string]string {
			folder := newFolder(outer)
			refused := false
			for _, name := range order {
				refused = placeNamed(folder, name, content.Placement{Format: content.FormatTarGz}, blobs[name]) != nil || refused
			}
			if err := confined(folder); err != nil {
				t.Fatal(err)
			}
			if refused {
				return nil
			}
			return listing(folder)
		}
		if diff := cmp.Diff(placeBoth("x", "y"), placeBoth("y", "x")); diff != "" {
			t.Fatalf("order matters:\n%s", diff)
		}
	})
}

// FuzzPlace compresses its input where it must, so that mutations reach the members and metadata.
func FuzzPlace(f *testing.F) {
	shapes := []func(data []byte) (content.Format, []byte){
		func(data []byte) (content.Format, []byte) { return content.FormatTarGz, gzipped(data) },
		func(data []byte) (content.Format, []byte) { return content.FormatZip, data },
		func(data []byte) (content.Format, []byte) { return content.FormatConda, data },
		func(data []byte) (content.Format, []byte) { return content.FormatWheel, data },
		func(data []byte) (content.Format, []byte) {
			return content.FormatConda, condaOf([]item{plainInfo[0], file("info/paths.json", string(data))}, relocatableFiles...)
		},
		func(data []byte) (content.Format, []byte) {
			return content.FormatWheel, wheelOf(file("demo-1.0.dist-info/entry_points.txt", string(data)),
				file("demo-1.0.dist-info/RECORD", string(data)), file("demo-1.0.data/scripts/a", string(data)))
		},
		func(data []byte) (content.Format, []byte) {
			name, target, _ := strings.Cut(string(data), " ")
			return content.FormatZip, zipOf(symlink("a/top", ".."), symlink(strings.TrimRight(name, "/"), target))
		},
	}
	for shape, seed := range [][]byte{
		tarOf(file("a/b", "text"), hardLink("c", "a/b"), symlink("a/d", "../c")),
		zipOf(dir("a"), program("a/b", "text"), symlink("c", "a/b")),
		condaOf(relocatableInfo, relocatableFiles...),
		fullWheel,
		[]byte(relocatableInfo[1].text),
		[]byte("#!python -E\n[console_scripts]\ntool = demo:main\n"),
		[]byte("a/b ../a/top/.."),
	} {
		f.Add(uint8(shape), seed)
	}
	f.Fuzz(func(t *testing.T, shape uint8, data []byte) {
		if len(data) > 16<<10 {
			return
		}
		folder := newFolder(t)
		format, blob := shapes[int(shape)%len(shapes)](data)
		_ = place(folder, format, blob) // most inputs are refused
		if err := confined(folder); err != nil {
			t.Fatal(err)
		}
	})
}
