// The file travels inside the event, so the server never stores it. Gradio's own uploads share one path when alike.
function give(files) {
  if (!files.length) return;
  const [file] = files;
  const about = { request: gnnrr.ask(), name: file.name, size: file.size, count: files.length, content: null };
  if (files.length > 1 || file.size > props.most_bytes) return trigger("upload", about);
  const reader = new FileReader();
  reader.onload = () => trigger("upload", { ...about, content: reader.result.split(";base64,").pop() });
  reader.onerror = () => trigger("upload", about);
  reader.readAsDataURL(file);
}
element.addEventListener("change", (event) => {
  give([...event.target.files]);
  event.target.value = "";
});
element.addEventListener("dragover", (event) => event.preventDefault());
element.addEventListener("drop", (event) => {
  event.preventDefault();
  give([...event.dataTransfer.files]);
});
