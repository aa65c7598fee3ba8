export async function loads() {}
