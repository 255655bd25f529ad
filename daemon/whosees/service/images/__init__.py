"""Images in the service: inspection, intake, background analysis and thumbnails."""
