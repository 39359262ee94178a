package scaffold

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func TestValuesFilesAreFoundWhateverTheFolderIsCalled(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "shop [old]")
	if err := os.CopyFS(folder, fstest.MapFS{"values.yaml": {}, "chart/values.yaml": {}, "chart/values-prod.yml": {}}); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"values.yaml", "chart/values-prod.yml"}, valuesFiles(folder, "chart")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
