// Served as /widget.js. A plain script, since only such a one can read its own tag.

{
  const { src, dataset } = document.currentScript;
  import(new URL("static/widget/widget.js", src)).then(
    ({ mount }) => mount(new URL(".", src), dataset),
    (error) =>
      console.error(`cuecard: the widget did not load. Is ${location.origin} given to --origin?`, error),
  );
}
