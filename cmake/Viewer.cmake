# The scripts and styles of the report and the web app. An sdist holds them ready-made, in web/bundle.
set(web ${PROJECT_SOURCE_DIR}/web)
if(EXISTS ${web}/bundle)
  set(bundle ${web}/bundle)
else()
  set(bundle ${PROJECT_BINARY_DIR}/bundle)
  set(modules ${PROJECT_BINARY_DIR}/web/node_modules)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/web)
  add_custom_command(
    OUTPUT ${modules}/.package-lock.json
    COMMAND ${CMAKE_COMMAND} -E copy ${web}/package.json ${web}/package-lock.json .
    COMMAND ${NPM} ci --omit=dev --no-audit --no-fund --loglevel=error
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/web
    DEPENDS ${web}/package-lock.json
    VERBATIM)
  file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${web}/src/*)
  add_custom_command(
    OUTPUT ${bundle}/viewer.js ${bundle}/viewer.css ${bundle}/live.js ${bundle}/live.css
    COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${modules} ${modules}/.bin/esbuild viewer=src/main.tsx
            live=src/live/main.tsx --bundle --minify --log-level=warning --loader:.woff2=dataurl --outdir=${bundle}
    WORKING_DIRECTORY ${web}
    DEPENDS ${web_sources} ${modules}/.package-lock.json
    VERBATIM)
  add_custom_target(fieldmark_bundle DEPENDS ${bundle}/viewer.js)
endif()
fieldmark_embed(report viewer ${bundle}/viewer.js ${bundle}/viewer.css)
fieldmark_embed(server live ${bundle}/live.js ${bundle}/live.css)
