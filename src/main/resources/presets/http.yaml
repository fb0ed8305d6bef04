# Any sender: Lull's own format, or whatever a map describes.
methods: [POST, PUT, PATCH]
