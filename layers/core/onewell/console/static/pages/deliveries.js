export async function deliveries() {}
