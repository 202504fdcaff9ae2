/** A file in the form in which the API takes it. */
export function uploadOf(file: File): Promise<{ filename: string; contentType: string; base64: string }> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener('error', () =>
      reject(new Error(`“${file.name}” could not be read. If it is a folder, choose the files in it.`)),
    );
    reader.addEventListener('load', () => {
      const base64 = (reader.result as string).replace(/^[^,]*,?/, '');
      resolve({ filename: file.name, contentType: file.type, base64 });
    });
    reader.readAsDataURL(file.slice());
  });
}
