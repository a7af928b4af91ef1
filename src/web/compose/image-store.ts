// A draft's images are too large for localStorage.

const STORE = 'draft images';
let database: Promise<IDBDatabase> | undefined;

function resultOf<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Gives nothing where the browser refuses storage. */
async function inStore<Result>(use: (store: IDBObjectStore) => IDBRequest<Result>): Promise<Result | undefined> {
  try {
    if (!database) {
      const opening = indexedDB.open('flybridge');
      opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
      database = resultOf(opening);
    }
    return await resultOf(use((await database).transaction(STORE, 'readwrite').objectStore(STORE)));
  } catch {
    return undefined;
  }
}

export async function loadImages(key: string): Promise<File[]> {
  return (await inStore<File[] | undefined>((store) => store.get(key))) ?? [];
}

export async function saveImages(key: string, images: File[]): Promise<void> {
  if (images.length > 0) await inStore((store) => store.put(images, key));
  else await inStore((store) => store.delete(key));
}
