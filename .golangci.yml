version: "2"
run:
  build-tags: [vulkan]
  timeout: 15m
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    errcheck:
      # Printing is checked where the writer is flushed, and these Closes follow reading only.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (*os.File).Close
        - (*github.com/vkann/vkann/nets/dataset.Reader).Close
        - (*github.com/vkann/vkann/nets.Device).Close
        - (*github.com/vkann/vkann/vk.Device).Close
        - (*archive/zip.ReadCloser).Close
        # Closing these only frees a sieve's map.
        - (*github.com/vkann/vkann/nets/classmap.Sieve).Close
        - (*github.com/vkann/vkann/nets/classmap.Evaluation).Close
        - (*github.com/vkann/vkann/nets/report.Input).Close
        # Closing these only frees memory on a device.
        - (*github.com/vkann/vkann/nets.DeviceMatrix).Close
        - (github.com/vkann/vkann/nets.Classifier).Close
        - (*github.com/vkann/vkann/nets/art.Classifier).Close
        - (*github.com/vkann/vkann/nets/som.Classifier).Close
        - (*github.com/vkann/vkann/nets/kmeans.Classifier).Close
        - (*github.com/vkann/vkann/nets/mlp.Classifier).Close
        - (*github.com/vkann/vkann/nets/parzen.Classifier).Close
        - (*github.com/vkann/vkann/nets/knn.Classifier).Close
        - (*github.com/vkann/vkann/nets/vision.Classifier).Close
        - (*github.com/vkann/vkann/nets/models.BulkClassifier).Close
        - (*github.com/vkann/vkann/nets/art.Learner).Close
        - (*github.com/vkann/vkann/nets/som.Learner).Close
        - (*github.com/vkann/vkann/nets/parzen.Learner).Close
        - (*github.com/vkann/vkann/nets/knn.Learner).Close
        - (github.com/vkann/vkann/nets/models.kindLearner).Close
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
