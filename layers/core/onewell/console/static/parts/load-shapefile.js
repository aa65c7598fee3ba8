// Makes one upload of the files that the user chose. A shapefile's files become a ZIP archive.

const READ_WITH_IT = /\.(shp|shx|dbf|prj|cpg)$/i;
const DEFLATE = 8;
const UTF8_NAME = 0x800;

/** Gives the one file, or an archive of a shapefile's files under the name of its `.shp`. */
export async function asOneFile(files) {
  if (files.length === 1) return files[0];
  const main = files.find(({ name }) => /\.shp$/i.test(name)) ?? files.find(({ name }) => /\.dbf$/i.test(name));
  const stem = main?.name.slice(0, -"shp".length).toLowerCase();
  if (!main || !files.every(({ name }) => name.toLowerCase().startsWith(stem)))
    throw new Error("Choose one file, or the files of one shapefile.");
  return new File(await zipped(files.filter(({ name }) => READ_WITH_IT.test(name))), main.name);
}

async function zipped(files) {
  const [members, directory] = [[], []];
  for (const file of files) {
    // A gzip stream is a 10-byte header, the deflated data, and then the checksum that ZIP wants too.
    const gzip = await new Response(file.stream().pipeThrough(new CompressionStream("gzip"))).blob();
    const [data, checksum, name] = [gzip.slice(10, -8), gzip.slice(-8, -4), new Blob([file.name])];
    const described = [u16(20, UTF8_NAME, DEFLATE, 0, 0), checksum, u32(data.size, file.size), u16(name.size, 0)];
    directory.push("PK\x01\x02", u16(20), ...described, u16(0, 0, 0), u32(0, sizeOf(members)), name);
    members.push("PK\x03\x04", ...described, name, data);
  }
  const end = [u16(0, 0, files.length, files.length), u32(sizeOf(directory), sizeOf(members)), u16(0)];
  return [...members, ...directory, "PK\x05\x06", ...end];
}

const sizeOf = (parts) => new Blob(parts).size;
const u16 = (...values) => Uint16Array.from(values);
const u32 = (...values) => Uint32Array.from(values);
