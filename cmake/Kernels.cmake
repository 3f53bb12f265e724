# The bundled packages, and what tests them.

wgk_embed(wgk kernels wgk::package::embedded_files)

wgk_add_layer(cases STATIC wgk)
