package web

import (
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
)

// imageList is the images of a release, with those that it changes first.
type imageList struct {
	Images []imageModel
	// Omitted counts the images that are not listed.
	Omitted int
}

// imageModel is one image, with the workloads that run it.
type imageModel struct {
	Image     string
	Workloads []string
	// Was is the image that those containers ran before, if that is known and differs.
	Was string
}

// compareImages lists the images of after. before is the zero value if there is nothing to compare with.
func compareImages(before, after report.Contents) imageList {
	var images []imageModel
	for _, container := range after.Images {
		old, _ := slicesx.Find(before.Images, func(c v1alpha1.ContainerImage) bool {
			return c.Workload == container.Workload && c.Container == container.Container && c.Image != container.Image
		})
		i := slices.IndexFunc(images, func(m imageModel) bool { return m.Image == container.Image && m.Was == old.Image })
		if i < 0 {
			i, images = len(images), append(images, imageModel{Image: container.Image, Was: old.Image})
		}
		if !slices.Contains(images[i].Workloads, container.Workload) {
			images[i].Workloads = append(images[i].Workloads, container.Workload)
		}
	}
	isChanged := func(m imageModel) bool { return m.Was != "" }
	changed := slicesx.Filter(images, isChanged)
	return imageList{Images: slices.Concat(changed, slices.DeleteFunc(images, isChanged)), Omitted: int(after.ImagesOmitted)}
}

// newImages lists the images of after that before does not have.
func newImages(before, after report.Contents) imageList {
	old := before.ImageNames()
	added := slicesx.Filter(after.Images, func(c v1alpha1.ContainerImage) bool { return !slices.Contains(old, c.Image) })
	return compareImages(report.Contents{}, report.Contents{Images: added})
}

// First returns the list cut to n images.
func (l imageList) First(n int) imageList {
	n = min(n, len(l.Images))
	return imageList{Images: l.Images[:n], Omitted: l.Omitted + len(l.Images) - n}
}
